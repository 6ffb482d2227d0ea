import { join } from "node:path";
import { z } from "zod";
import { formatVersion, readJsonFile, writeJsonFile } from "../../local/json-file.ts";
import { workerFolder } from "./records.ts";
import type { Run } from "./run.ts";

const notes = z.object({
  version: formatVersion(1),
  /** The Claude session that has been doing this work. */
  sessionId: z.string().optional(),
  /** What each slice is to do, by title. The hub has only the titles. */
  plan: z.record(z.string(), z.string()).default({}),
});
export type LineageNotes = z.infer<typeof notes>;

function pathFor({ workplace, assignment }: Run): string {
  return join(workerFolder(workplace.home, "lineages"), `${assignment.lineage}.json`);
}

/** What one attempt leaves for the next, and for follow-ups after the worktree has gone. */
export async function lineageNotes(run: Run): Promise<LineageNotes> {
  return (await readJsonFile(pathFor(run), notes)) ?? notes.parse({ version: 1 });
}

export async function noteForLineage(run: Run, changes: Partial<LineageNotes>): Promise<void> {
  await writeJsonFile(pathFor(run), { ...(await lineageNotes(run)), ...changes });
}
