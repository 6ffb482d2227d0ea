import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Git, gitAt } from "../../../core/git.ts";
import { conflict } from "../../../http/http-error.ts";
import { worktreeEnvironment } from "../../../local/child-environment.ts";
import type { Checkout } from "../workspace/checkout.ts";
import { runAsOwner } from "../workspace/owners-command.ts";

const MINUTES = 10;

/** A room's checkout, as the owner's tap may use it. */
export interface Repository extends Checkout {
  /** Has none of Canon's keys. */
  env: Record<string, string>;
  signal: AbortSignal;
}

export function gitOf(repository: Repository, indexFile?: string): Git {
  return gitAt({ ...repository, indexFile, timeoutMs: MINUTES * 60_000 });
}

/**
 * Runs a commit or a push, and gives what the hooks printed. They get a terminal's git: with the settings that Canon
 * gives its own, a hook's `git diff -- '*.js'` would find no file, and pass.
 */
export async function runWithHooks(
  repository: Repository,
  args: string[],
  { hooks, indexFile }: { hooks?: boolean; indexFile?: string },
): Promise<string> {
  const { workTree, gitDir, signal } = repository;
  if (!hooks) {
    await gitOf(repository, indexFile)(args);
    return "";
  }
  const log = join(gitDir, `canon-hooks-${randomUUID()}.log`);
  const env = { ...worktreeEnvironment(repository.env), GIT_TERMINAL_PROMPT: "0", NO_COLOR: "1" };
  const { problem, output } = await runAsOwner(["git", `--git-dir=${gitDir}`, `--work-tree=${workTree}`, ...args], {
    cwd: workTree,
    env: indexFile ? { ...env, GIT_INDEX_FILE: indexFile } : env,
    signal,
    minutes: MINUTES,
    log,
  }).finally(() => rm(log, { force: true }));
  if (problem)
    throw conflict("git_refused", `The ${args[0]} ${problem}. Git and the hooks said:\n${output || "Nothing."}`);
  return output;
}
