import { join } from "node:path";
import type { Assignment } from "../../protocol/work-worker.ts";
import { type SandboxRules, sandboxRules } from "../containment/commands.ts";
import { scratchEnvironment, secretPaths, writableIn } from "../containment/environment.ts";
import type { Served, Workplace } from "../workplace.ts";
import type { Report } from "./report.ts";
import type { TimeLimit } from "./time-limit.ts";

/** The sandbox library lets commands write here unless told otherwise. */
const OPEN_BY_DEFAULT = ["/tmp/claude", "~/.npm/_logs", "~/.claude/debug"];

/** One attempt at a task. Its `clone` and `github` stop when `signal` aborts, whose reason says why. */
export interface Run extends Served {
  workplace: Workplace;
  assignment: Assignment;
  report: Report;
  timeLimit: TimeLimit;
  signal: AbortSignal;
  /** Marks every process that the task starts. */
  tag: string;
  /** A folder for temporary files, removed when the task ends. */
  scratch: string;
}

/** What code that runs in this worktree may touch, and what to add to its environment. */
export function confinement(run: Run, worktree: string): { rules?: SandboxRules; env: Record<string, string> } {
  const { workplace, clone, config, scratch } = run;
  if (!workplace.sandboxed) return { env: {} };
  const settings = config.trustRepository ? [".claude"] : [];
  const paths = {
    allowWrite: [worktree, writableIn(scratch)],
    denyWrite: [clone.gitDir, ...OPEN_BY_DEFAULT, ...[".git", ...settings].map((name) => join(worktree, name))],
    denyRead: secretPaths(workplace.home, workplace.env),
  };
  return { rules: sandboxRules(paths, config.allowHosts), env: scratchEnvironment(scratch) };
}
