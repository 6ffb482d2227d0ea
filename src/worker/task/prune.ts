import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { taskBodies } from "./details.ts";
import { workerFolder } from "./records.ts";

const DAY_MS = 24 * 3600_000;
const KEPT = [
  { name: "logs", days: 30, bytes: 2 ** 30 },
  { name: "lineages", days: 365, bytes: Infinity },
] as const;

/** Removes what has not been written to for long, and the oldest logs past their room. The last day's always stay. */
export async function pruneOldFiles(home: string): Promise<void> {
  await taskBodies(home).prune();
  for (const { name, days, bytes } of KEPT) {
    let total = 0;
    for (const { path, size, ageMs } of await newestFirst(workerFolder(home, name))) {
      total += size;
      if (ageMs > (total > bytes ? 1 : days) * DAY_MS) await rm(path, { force: true });
    }
  }
}

async function newestFirst(folder: string): Promise<{ path: string; size: number; ageMs: number }[]> {
  const files = await Promise.all(
    (await readdir(folder)).map(async (name) => {
      const path = join(folder, name);
      const found = await stat(path).catch(() => undefined);
      return found?.isFile() ? [{ path, size: found.size, ageMs: Date.now() - found.mtimeMs }] : [];
    }),
  );
  return files.flat().sort((a, b) => a.ageMs - b.ageMs);
}
