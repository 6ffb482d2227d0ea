import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { isInside, resolvedPath } from "../../local/paths.ts";
import { processTag } from "../../local/tagged-processes.ts";
import type { CheckResult } from "../../protocol/work-values.ts";
import { REQUIRED_CHECKS } from "../config.ts";
import { type CommandResult, runCommand } from "../containment/commands.ts";
import { commandEnvironment, modelEnvironment, withheldVariables } from "../containment/environment.ts";
import { TaskFailure } from "../failure.ts";
import type { Worktree } from "../git/worktree.ts";
import { confinement, type Run } from "./run.ts";

export interface FailedCheck {
  name: string;
  command: string;
  output: string;
}

/** Copies in the ignored files and runs the setup command, once for each branch that a worktree is on. */
export async function setUp(run: Run, worktree: Worktree): Promise<void> {
  const { config, clone, report } = run;
  if (worktree.notes.setUp) return;
  for (const file of config.copyFiles) {
    const [from, to] = [join(clone.root, file), resolvedPath(file, worktree.path)];
    if (!existsSync(from))
      throw new TaskFailure("A file named in copyFiles is missing from the worker's clone.", { cause: from });
    if (!isInside(worktree.path, to))
      throw new TaskFailure("A path in copyFiles leads out of the worktree.", { cause: to });
    if (!existsSync(to)) await cp(from, to, { recursive: true, dereference: true });
  }
  const { setup } = config;
  if (setup) {
    const { passed } = await report.command("setup", setup, () =>
      worktree.withByproducts("all edits", () => runIn(run, worktree, setup)),
    );
    const needs = run.workplace.sandboxed ? "allowHosts, and allowRead or allowEnv" : "allowEnv";
    const hint = ` A private registry may need ${needs}.`;
    if (!passed) throw new TaskFailure(`The setup command failed. Its output is in the log on the worker.${hint}`);
  }
  await worktree.note({ setUp: true });
}

/** Verdicts come from exit statuses, and never from the model. */
export async function runChecks(
  run: Run,
  worktree: Worktree,
): Promise<{ results: CheckResult[]; failed: FailedCheck[] }> {
  const results: CheckResult[] = [];
  const failed: FailedCheck[] = [];
  for (const name of new Set([...REQUIRED_CHECKS, ...Object.keys(run.config.checks)])) {
    const command = run.config.checks[name];
    if (!command) {
      results.push({ name, verdict: "not_configured" });
      continue;
    }
    const { passed, output } = await run.report.command(name, command, () =>
      worktree.withByproducts("new files", () => runIn(run, worktree, command)),
    );
    results.push({ name, verdict: passed ? "passed" : "failed" });
    if (!passed) failed.push({ name, command, output });
  }
  return { results, failed };
}

function runIn(run: Run, worktree: Worktree, command: string): Promise<CommandResult> {
  const { workplace, report, tag, signal } = run;
  const { rules, env } = confinement(run, worktree.path);
  const withheld = withheldVariables(modelEnvironment(workplace.env), run.config.allowEnv);
  if (withheld.length > 0)
    report.log(`Withheld, since they look like credentials (see allowEnv): ${withheld.join(" ")}`);
  report.log(`$ ${command}`);
  return runCommand(command, {
    cwd: worktree.path,
    env: { ...commandEnvironment(workplace.env, run.config.allowEnv), ...env, ...processTag(tag) },
    rules,
    logPath: report.logPath,
    signal,
  });
}
