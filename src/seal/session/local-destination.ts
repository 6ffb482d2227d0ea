import { withFileLock } from "../../local/file-lock.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { connectMirror } from "../fetch/fetching.ts";
import { mirrorApp } from "../mirror/app.ts";
import { Mirror } from "../mirror/mirror.ts";
import { mirrorFiles } from "../mirror/start-mirror.ts";
import type { Destination } from "./destination.ts";

/** A mirror inside this process, which listens nowhere. Any number of processes can share its folder. */
export async function localDestination(directory: string, owner: Keypair): Promise<Destination> {
  const options = { ...mirrorFiles(directory), founder: owner, roots: [owner.did], rateLimits: false as const };
  // SQLite refuses, rather than queues, a second process that sets up the same new file.
  const store = await withFileLock(directory, () => Mirror.open(options));
  const app = mirrorApp(store, { identify: () => ({ id: "owner" }) });
  return {
    kind: "local",
    location: directory,
    mirror: connectMirror({ url: "http://local-store.invalid", fetch: async (url, init) => app.request(url, init) }),
    pinName: directory,
    close: () => store.close(),
  };
}
