import { readFile, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { isInside } from "../../local/paths.ts";

const FILES = ["CLAUDE.md", ".claude/CLAUDE.md"];
const MAX_BYTES = 200_000;

/**
 * The repository's own advice to Claude. Left to the runtime, a CLAUDE.md that the model has made a link would be read
 * from outside the sandbox, wherever it leads.
 */
export async function guidanceIn(worktree: string): Promise<string> {
  const parts = ["Read the files that a CLAUDE.md names with @, and any in .claude/rules/ that bear on your work."];
  for (const name of FILES) {
    const path = await realpath(join(worktree, name)).catch(() => undefined);
    if (!path || !isInside(worktree, path)) continue;
    const found = await stat(path);
    if (!found.isFile()) continue;
    parts.push(
      found.size > MAX_BYTES ? `Read ${name}.` : `The repository's ${name} says:\n${await readFile(path, "utf8")}`,
    );
  }
  return parts.join("\n\n");
}
