import { execa } from "execa";
import { childEnvironment } from "../../local/child-environment.ts";

const TIMEOUT_MS = 120_000;
const QUIET = { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", NO_COLOR: "1", CLICOLOR_FORCE: "0" };

export interface GhScope {
  /** Added to the environment. */
  env?: Record<string, string>;
  signal?: AbortSignal;
}

/** Runs one `gh` command, and gives what it printed. */
export type Gh = (args: string[], input: string, scope: GhScope) => Promise<string>;

/** The owner's `gh`. `cwd` is never a worktree, since `gh` runs a git of its own there, with none of our care. */
export function installedGh(cwd: string, env: NodeJS.ProcessEnv): Gh {
  return async (args, input, scope) => {
    const result = await execa("gh", args, {
      cwd,
      env: { ...childEnvironment({ ...env, ...scope.env }), ...QUIET, GH_FORCE_TTY: undefined },
      extendEnv: false,
      input,
      reject: false,
      timeout: TIMEOUT_MS,
      cancelSignal: scope.signal,
    });
    if (!result.failed) return result.stdout;
    if (result.code === "ENOENT") throw new Error("gh is not installed. Get it from https://cli.github.com.");
    throw new Error(`gh ${args[0]} failed: ${result.stderr || result.originalMessage}`);
  };
}
