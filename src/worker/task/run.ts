import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Meter } from "../../core/meter.ts";
import { isInside, resolvedPath } from "../../local/paths.ts";
import type { Assignment } from "../../protocol/work-worker.ts";
import type { SandboxRules } from "../../runtime/runtime.ts";
import { sandboxRules } from "../containment/commands.ts";
import { scratchEnvironment, secretPaths, writableIn } from "../containment/environment.ts";
import { fromHome, hiddenFolders, programFolders, toolchains } from "../containment/home.ts";
import type { ServedRepo, Workplace } from "../workplace.ts";
import type { Report } from "./report.ts";
import type { TimeLimit } from "./time-limit.ts";

/** The sandbox library lets commands write here unless told otherwise. */
const OPEN_BY_DEFAULT = ["/tmp/claude", "~/.npm/_logs", "~/.claude/debug"];

/** It has a helper that runs inside the sandbox. */
const SANDBOX_LIBRARY = dirname(dirname(fileURLToPath(import.meta.resolve("@anthropic-ai/sandbox-runtime"))));

/** One attempt at a task. Its `clone` and `github` stop when `signal` aborts, whose reason says why. */
export interface Run extends ServedRepo {
  workplace: Workplace;
  assignment: Assignment;
  report: Report;
  meter: Meter;
  timeLimit: TimeLimit;
  signal: AbortSignal;
  /** Aborts only once a stopping worker can wait no longer. */
  giveUp: AbortSignal;
  /** Marks every process that the task starts. */
  tag: string;
  /** A folder for temporary files, removed when the task ends. */
  scratch: string;
}

/** What code that runs in this worktree may touch, and what to add to its environment. */
export function confinement(run: Run, worktree: string): { rules?: SandboxRules; env: Record<string, string> } {
  const { workplace, clone, config, scratch } = run;
  if (!workplace.sandboxed) return { env: {} };
  const settings = config.trustRepository ? [".claude", ".mcp.json"] : [];
  const { env, home } = workplace;
  const allowWrite = [worktree, writableIn(scratch)];
  const readable = [
    clone.gitDir,
    SANDBOX_LIBRARY,
    join(scratch, "*.sock"),
    ...toolchains(env),
    ...config.allowRead.map((path) => fromHome(path, env)),
  ];
  const paths = {
    allowWrite,
    denyWrite: [clone.gitDir, ...OPEN_BY_DEFAULT, ...[".git", ...settings].map((name) => join(worktree, name))],
    denyRead: [...hiddenFolders(env), ...secretPaths(home, env)],
    // A readable folder is mounted last, and would make a writable one inside it read-only.
    allowRead: readable.filter((path) => !allowWrite.some((each) => isInside(resolvedPath(path, "/"), each))),
  };
  return {
    rules: sandboxRules(paths, config.allowHosts),
    env: { ...scratchEnvironment(scratch), PATH: programFolders(env).join(delimiter) },
  };
}
