import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { changesIn, diffArguments, type Trees } from "./comparison.ts";
import { entriesIn } from "./reversal.ts";

/**
 * The files that a turn moved in, unedited, from where no snapshot sees: an ignored path, or outside the directory. They
 * are older than the turn, and to undo their arrival would delete the only copy.
 */
export async function movedIn(directory: string, trees: Trees, since: number): Promise<string[]> {
  const changes = changesIn(await trees.git(diffArguments(trees, "--raw", "-z")));
  const found = await Promise.all(changes.map(({ path }) => lstat(join(directory, path)).catch(() => undefined)));
  const older = changes.filter(({ after }, at) => {
    const stats = found[at];
    return after && stats && Math.max(stats.birthtimeMs, stats.mtimeMs) < since;
  });
  if (older.length === 0) return [];
  const earlier = await entriesIn(trees.git, trees.before, trees.prefix);
  const kept = new Set([...earlier.values()].map((entry) => entry?.id));
  return older.flatMap(({ path, after }) => (kept.has(after?.id) ? [] : path));
}
