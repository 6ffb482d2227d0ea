import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { privateDirectory } from "../../local/home.ts";
import { WORK_FOLDERS } from "../../local/private-files.ts";
import type { HostContext } from "./context.ts";
import { placesUnusedSince } from "./room-memory.ts";
import { storeOf } from "./workspace/checkout.ts";
import { tidyStore } from "./workspace/tidy-store.ts";
import { removeWorktree } from "./workspace/worktree.ts";

const DAY_MS = 24 * 3_600_000;
const MEDIA_DAYS = 7;
const WORKTREE_DAYS = 30;

/** Removes old details of turns, snapshots and copies of attachments, and long-unused worktrees with nothing uncommitted. */
export async function tidy(host: HostContext): Promise<void> {
  const { options, link, descriptor, bodies } = host;
  await bodies.prune();
  const cache = privateDirectory(options.home, WORK_FOLDERS.media);
  for (const name of await readdir(cache, { recursive: true })) {
    const found = await stat(join(cache, name));
    if (found.isFile() && found.mtimeMs < Date.now() - MEDIA_DAYS * DAY_MS) await rm(join(cache, name));
  }
  for (const place of await placesUnusedSince(link.folder, Date.now() - WORKTREE_DAYS * DAY_MS)) {
    const project = descriptor.projects.find(({ id }) => id === place.projectId);
    if (project && place.worktree) await removeWorktree(project.path, place.directory);
  }
  await tidyStore(storeOf(host).store);
}
