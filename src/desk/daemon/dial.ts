import { once } from "node:events";
import { lstat } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { ToolError } from "../../tools/tool.ts";
import { MAX_SOCKET_PATH_BYTES } from "../paths.ts";

/** Connects to the daemon, or gives nothing if none is listening. */
export async function dial(path: string): Promise<Socket | undefined> {
  if (!(await hasOwnSocket(path))) return undefined;
  const socket = connect(path);
  return once(socket, "connect").then(
    () => socket,
    () => undefined,
  );
}

/** Refuses anything else at that path: another user's socket could give false figures, and a file is not ours to remove. */
export async function hasOwnSocket(path: string): Promise<boolean> {
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
    throw new ToolError("socket_unusable", `Set CANARY_SOCKET to a path of at most ${MAX_SOCKET_PATH_BYTES} bytes.`);
  }
  const found = await lstat(path).catch(() => undefined);
  if (!found || (found.isSocket() && found.uid === process.getuid?.())) return found !== undefined;
  throw new ToolError("socket_unusable", `${path} is not a socket of yours. Move it away, or set CANARY_SOCKET.`);
}
