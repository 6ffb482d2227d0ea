import { execa } from "execa";

const TIMEOUT_MS = 110_000;

/** A model may have written the repository's hooks, so git runs none. */
const RUN_NOTHING = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/** Runs git and gives what it printed. It never prompts, and a failure's message is git's own. */
export async function git(cwd: string, args: string[], env: Record<string, string> = {}): Promise<string> {
  const result = await execa("git", [...RUN_NOTHING, ...args], {
    cwd,
    env: { GIT_TERMINAL_PROMPT: "0", ...env },
    stdin: "ignore",
    timeout: TIMEOUT_MS,
    reject: false,
  });
  if (result.failed) throw new Error(result.stderr.trim() || result.shortMessage);
  return result.stdout;
}

/** For a question whose failure means no. */
export function askGit(cwd: string, args: string[]): Promise<string | undefined> {
  return git(cwd, args).catch(() => undefined);
}
