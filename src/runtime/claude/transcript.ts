import { createReadStream, existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";
import type { Checkpoint } from "../runtime.ts";
import { ownersFolder } from "./settings.ts";

const entry = z.object({ uuid: z.string(), parentUuid: z.string().nullable() });

/**
 * Throws unless the stored conversation is unbroken from its start to the checkpoint. Claude Code skips lines that a
 * full disk has torn, and resumes without a word with only what follows the last gap.
 */
export async function requireWholeTranscript(
  { sessionId, messageId }: Checkpoint,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const projects = join(ownersFolder(env), "projects");
  const files = (await readdir(projects)).map((folder) => join(projects, folder, `${sessionId}.jsonl`));
  const parents = new Map<string, string | null>();
  for (const file of files.filter((each) => existsSync(each))) {
    for await (const line of createInterface(createReadStream(file))) {
      const { uuid, parentUuid } = entryIn(line) ?? {};
      if (uuid) parents.set(uuid, parentUuid ?? null);
    }
  }
  for (let id: string | null = messageId; id !== null; ) {
    const parent = parents.get(id);
    if (parent === undefined) throw new Error("Its stored conversation is damaged or gone.");
    parents.delete(id);
    id = parent;
  }
}

function entryIn(line: string): z.infer<typeof entry> | undefined {
  try {
    return entry.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
