import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { gitAt } from "../../../core/git.ts";
import { privateDirectory } from "../../../local/home.ts";
import { KEPT_MS, readJournal, treesIn } from "./journal-file.ts";
import { snapshotFolder } from "./snapshots.ts";

const DAY_MS = 24 * 3_600_000;

/** Removes the snapshots that no room can go back to, and what was stored for a look over a day ago. */
export async function tidyStore(store: string): Promise<void> {
  const needed = new Map<string, Set<string>>();
  for (const path of await inside(store, "rooms")) {
    for (const { directory, tree } of path.endsWith(".json") ? treesIn(await readJournal(path)) : []) {
      const gitDir = snapshotFolder(store, directory);
      needed.set(gitDir, (needed.get(gitDir) ?? new Set<string>()).add(tree));
    }
  }
  for (const gitDir of await inside(store, "directories")) {
    const trees = [...(needed.get(gitDir) ?? [])];
    if (trees.length === 0 && (await isOlder(gitDir, KEPT_MS))) await rm(gitDir, { recursive: true });
    else await gitAt({ workTree: gitDir, gitDir }).ask(["prune", "--expire=1.day.ago", "--", ...trees]);
  }
  for (const each of await readdir(privateDirectory(store, "looks"), { recursive: true, withFileTypes: true })) {
    const path = join(each.parentPath, each.name);
    if (each.isFile() && (await isOlder(path, DAY_MS))) await rm(path, { force: true });
  }
}

async function inside(store: string, name: string): Promise<string[]> {
  const folder = privateDirectory(store, name);
  return (await readdir(folder)).map((each) => join(folder, each));
}

function isOlder(path: string, ms: number): Promise<boolean> {
  return stat(path).then(
    ({ mtimeMs }) => mtimeMs < Date.now() - ms,
    () => false,
  );
}
