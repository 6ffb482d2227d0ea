import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { formatVersion, readJsonFile, writeJsonFile } from "../local/json-file.ts";

const upFile = z.object({ version: formatVersion(1), cwd: z.string() });

/** The project that was last chosen for `canon up`, if it is still there. */
export async function rememberedProject(home: string): Promise<string | undefined> {
  const cwd = (await readJsonFile(join(home, "up.json"), upFile))?.cwd;
  return cwd && existsSync(cwd) ? cwd : undefined;
}

export function rememberProject(home: string, cwd: string): Promise<void> {
  return writeJsonFile(join(home, "up.json"), { version: 1, cwd });
}
