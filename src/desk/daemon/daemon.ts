import { once } from "node:events";
import { chmod, rm, stat } from "node:fs/promises";
import { createServer, type Server, type Socket } from "node:net";
import { dirname } from "node:path";
import { privateDirectory } from "../../local/home.ts";
import { takeProcessLock } from "../../local/process-lock.ts";
import { describeFailure, ToolError } from "../../tools/tool.ts";
import { DEFAULT_IDLE_MINUTES } from "../config/config.ts";
import { Desk, type DeskOptions } from "./desk.ts";
import { hasOwnSocket } from "./dial.ts";
import { type Reply, readLine, requestSchema } from "./messages.ts";
import { respond } from "./methods.ts";
import { Upkeep } from "./upkeep.ts";

export interface Daemon {
  desk: Desk;
  /** Resolves after the idle period has passed with no caller and no statement under way. */
  idle: Promise<void>;
  close(): Promise<void>;
}

export interface DaemonOptions extends DeskOptions {
  /** Runs once this is known to be the only daemon, before the database is opened. */
  beforeOpening?(): Promise<void>;
  /** Runs before the first caller is let in. */
  beforeListening?(desk: Desk, upkeep: Upkeep): Promise<void>;
}

const MAX_REQUEST_LENGTH = 64 * 1024;
const MAX_CALLERS = 256;
const REQUEST_TIMEOUT_MS = 10_000;
const IDLE_CHECK_MS = 1_000;

export async function openDaemon(options: DaemonOptions): Promise<Daemon> {
  const { paths } = options;
  const undo: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  try {
    privateDirectory(paths.directory);
    await refuseForeignDirectory(privateDirectory(dirname(paths.socket)));
    undo.push(await takeLock(paths.lock));
    await options.beforeOpening?.();
    const desk = await Desk.open(options);
    undo.push(() => desk.close());
    const upkeep = new Upkeep(desk);
    undo.push(() => upkeep.stop());
    await options.beforeListening?.(desk, upkeep);

    const callers = new Set<Socket>();
    let lastBusy = performance.now();
    const server = createServer((socket) => {
      callers.add(socket);
      socket.on("close", () => {
        callers.delete(socket);
        lastBusy = performance.now();
      });
      desk.inBackground(serve(socket, (line) => respond(requestSchema.parse(JSON.parse(line)), desk, upkeep)));
    });
    await listenPrivately(server, paths.socket);
    undo.push(() => {
      server.close();
      for (const socket of callers) socket.destroy();
    });
    const idle = new Promise<void>((resolve) => {
      const check = setInterval(() => {
        const allowedMs = (desk.config.idle_minutes ?? DEFAULT_IDLE_MINUTES) * 60_000 || Infinity;
        if (callers.size === 0 && !desk.flex.isRunning && performance.now() - lastBusy >= allowedMs) resolve();
      }, IDLE_CHECK_MS);
      undo.push(() => clearInterval(check));
    });
    return { desk, idle, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function takeLock(path: string): Promise<() => Promise<void>> {
  let refusal: string | undefined;
  return takeProcessLock(path, (pid) => {
    refusal = `The desk daemon is already running, as process ${pid}. Stop it with \`canary stop\`.`;
    return refusal;
  }).catch((error: unknown) => {
    throw refusal ? new ToolError("daemon_running", refusal) : error;
  });
}

/** Whoever owns the folder could swap the socket and the lock in it. */
async function refuseForeignDirectory(path: string): Promise<void> {
  const { uid } = await stat(path);
  if (uid !== 0 && uid !== process.getuid?.())
    throw new Error(`${path} belongs to another user. Set CANARY_SOCKET to a path of yours.`);
}

/** Only the holder of the lock gets here, so a socket that is already there is a dead daemon's. */
async function listenPrivately(server: Server, path: string): Promise<void> {
  if (await hasOwnSocket(path)) await rm(path);
  server.maxConnections = MAX_CALLERS;
  const mask = process.umask(0o177);
  server.listen(path);
  process.umask(mask);
  await once(server, "listening");
  await chmod(path, 0o600);
}

async function serve(socket: Socket, answer: (line: string) => Promise<object>): Promise<void> {
  socket.setTimeout(REQUEST_TIMEOUT_MS, () => socket.destroy());
  const line = await readLine(socket, MAX_REQUEST_LENGTH);
  if (line === undefined) return;
  socket.setTimeout(0);
  let reply: Reply;
  try {
    reply = { result: { ...(await answer(line)) } };
  } catch (error) {
    reply = { error: describeFailure(error) };
  }
  socket.end(`${JSON.stringify(reply, withoutNoise)}\n`);
}

function withoutNoise(_key: string, value: unknown): unknown {
  if (typeof value !== "number") return value;
  return Number(Math.abs(value) < 1 ? value.toPrecision(8) : value.toFixed(6));
}
