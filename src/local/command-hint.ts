import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { canonScript } from "./package.ts";

/** A `canon` command that works as typed in the user's own shell, whether or not Canon is on its PATH. */
export function commandHint(args: string, env: NodeJS.ProcessEnv = process.env): string {
  const home = env.CANON_HOME ? `CANON_HOME=${shellQuote(env.CANON_HOME)} ` : "";
  return `${home}${isOnPath(env) ? "canon" : `node ${shellQuote(canonScript)}`} ${args}`;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function isOnPath(env: NodeJS.ProcessEnv): boolean {
  const found = (env.PATH ?? "")
    .split(delimiter)
    // npm adds these for the length of one script.
    .filter((directory) => !directory.endsWith(join("node_modules", ".bin")))
    .map((directory) => join(directory, "canon"))
    .find((path) => existsSync(path));
  return found !== undefined && realpathSync(found) === realpathSync(canonScript);
}
