import { CHANGED_NOTHING } from "../../protocol/work-values.ts";
import { TaskFailure } from "../failure.ts";
import type { Checked, Worktree } from "../git/worktree.ts";
import type { Claude } from "../model/claude.ts";
import { conflictPrompt, repairPrompt } from "../model/prompts.ts";
import { runChecks, setUp } from "./checks.ts";
import type { Run } from "./run.ts";

const PUSH_ATTEMPTS = 3;

export interface Job {
  /** Tells this job from others in the same worktree. */
  goal: string;
  branch: string;
  /** Without one, what is on the branch is only checked and repaired. */
  prompt: string | undefined;
  commitMessage: string;
  /** The job has changed nothing unless it adds to this commit. */
  since: string;
  beforePush?(checked: Checked): Promise<void>;
}

interface Delivery {
  run: Run;
  worktree: Worktree;
  claude: Claude;
  job: Job;
}

/** Has the model do a job, checks the result and pushes it. A commit that an earlier attempt checked is only pushed. */
export async function deliver(delivery: Delivery): Promise<Checked> {
  const { run, worktree, job } = delivery;
  const { clone, report } = run;
  let checked = (await checkedEarlier(worktree, job.goal)) ?? (await workAndCheck(delivery));
  for (let attempt = 1; ; attempt++) {
    const theirs = await clone.fetch(job.branch);
    if (theirs && !(await clone.isAncestor(theirs, checked.commit))) {
      report.step("stage", "Taking in commits that were pushed meanwhile");
      await worktree.takeIn(theirs);
      await resolveConflicts(delivery);
      checked = await checkAndRepair(delivery, checked.summary);
    }
    if (job.beforePush) {
      await report.confirmLease();
      await job.beforePush(checked);
    }
    await report.confirmLease();
    try {
      await clone.push(checked.commit, job.branch);
      break;
    } catch (cause) {
      if (cause instanceof TaskFailure) throw cause;
      const overtaken = attempt < PUSH_ATTEMPTS && (await clone.fetch(job.branch)) !== theirs;
      if (!overtaken) throw new TaskFailure("The remote refused the push. The work is kept.", { cause });
    }
  }
  await worktree.noteOnRemote(checked.commit);
  report.step("stage", `Pushed ${job.branch}`);
  return checked;
}

export async function checkedEarlier(worktree: Worktree, goal: string): Promise<Checked | undefined> {
  const { checked } = worktree.notes;
  const stands = checked?.goal === goal && checked.commit === (await worktree.head()) && (await worktree.isClean());
  return stands ? checked : undefined;
}

async function workAndCheck(delivery: Delivery): Promise<Checked> {
  const { run, worktree, claude, job } = delivery;
  await setUp(run, worktree);
  await resolveConflicts(delivery);
  const summary = job.prompt ? (await claude.ask(job.prompt)).text : "";
  await worktree.commit(job.commitMessage);
  await requireChange(delivery, summary);
  return checkAndRepair(delivery, summary);
}

async function checkAndRepair(delivery: Delivery, summary: string): Promise<Checked> {
  const { run, worktree, claude, job } = delivery;
  const { repairs } = run.config;
  for (let repair = 1; ; repair++) {
    const { results, failed } = await runChecks(run, worktree);
    await worktree.commit("Keep what the checks rewrote");
    if (failed.length > 0 && repair <= repairs) {
      run.report.step("stage", `Repair ${repair} of ${repairs}`);
      const before = await worktree.head();
      const { text } = await claude.ask(repairPrompt(failed));
      await worktree.commit(`Repair ${failed.map(({ name }) => name).join(", ")}`);
      await requireChange(delivery, text);
      if ((await worktree.head()) !== before) continue;
    }
    const checked = {
      goal: job.goal,
      commit: await worktree.head(),
      summary,
      checks: results,
      at: new Date().toISOString(),
    };
    await worktree.note({ checked });
    return checked;
  }
}

async function requireChange({ run, worktree, job }: Delivery, lastWords: string): Promise<void> {
  if (await worktree.addsTo(job.since)) return;
  if (lastWords) run.report.step("failed", "Claude said why it changed nothing", lastWords);
  throw new TaskFailure(CHANGED_NOTHING);
}

async function resolveConflicts({ run, worktree, claude }: Delivery): Promise<void> {
  if (!worktree.isMerging) return;
  run.report.step("stage", "Resolving a conflict with those commits");
  await claude.ask(conflictPrompt(await worktree.conflicts()));
  if (await worktree.hasConflictMarkers())
    throw new TaskFailure(
      "Commits that were pushed meanwhile conflict with this work, and the conflict was not resolved.",
    );
  await worktree.commit("Take in commits pushed to this branch");
}
