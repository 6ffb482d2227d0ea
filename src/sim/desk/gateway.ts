import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { REPLIES, REQUEST, type Reply } from "./replies.ts";
import { decodeFrames, encodeFrame, type Field, GREETING, notice, SERVER_VERSION } from "./wire.ts";
import { compact, type World } from "./world.ts";

export interface SimulatedGateway {
  port: number;
  /** By request type. Replace one to make the gateway misbehave. */
  replies: Record<string, Reply>;
  /** Sends a frame to every client, unasked. */
  announce(frame: Field[]): void;
  close(): Promise<void>;
}

export interface SimulatedGatewayOptions {
  world: World;
  port?: number;
  serverVersion?: number;
  /** Client ids that another program holds. */
  takenClientIds?: number[];
  /** Sees every frame that a client sends after its greeting, understood or not. */
  onRequest?(fields: string[]): void;
}

/** Speaks the TWS wire protocol on loopback. */
export async function startGateway(options: SimulatedGatewayOptions): Promise<SimulatedGateway> {
  const { world, port = 0, serverVersion = SERVER_VERSION, takenClientIds = [], onRequest } = options;
  const replies = { ...REPLIES };
  const clients = new Set<Socket>();

  function answer(socket: Socket, request: string[]): void {
    onRequest?.(request);
    const [type = "", , clientId] = request;
    if (type === REQUEST.start && takenClientIds.includes(Number(clientId))) {
      socket.end(encodeFrame(notice(326, "Unable to connect as the client id is already in use.")));
    } else if (socket.writable) {
      socket.write(Buffer.concat((replies[type]?.(request, world) ?? []).map(encodeFrame)));
    }
  }

  const server = createServer({ noDelay: true }, (socket) => {
    clients.add(socket);
    let unread: Buffer = Buffer.alloc(0);
    let isGreeted = false;
    socket.on("close", () => clients.delete(socket)).on("error", () => socket.destroy());
    socket.on("data", (chunk) => {
      unread = Buffer.concat([unread, chunk]);
      const { frames, rest } = decodeFrames(isGreeted ? unread : unread.subarray(GREETING.length));
      if (frames.length === 0) return;
      unread = rest;
      if (!isGreeted) socket.write(encodeFrame([serverVersion, `${compact(world.today)} 09:30:00 EST`]));
      for (const request of frames.slice(isGreeted ? 0 : 1)) answer(socket, request);
      isGreeted = true;
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    replies,
    announce(frame) {
      for (const socket of clients) socket.write(encodeFrame(frame));
    },
    async close() {
      for (const socket of clients) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
