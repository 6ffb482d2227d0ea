import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cleanUp } from "./clean-up.ts";

export function scratchDirectory() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "canon-")));
  cleanUp(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
  return path;
}

/** For a server that must come back on the same port. Any other takes port 0. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
