import { readdir } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { commandHint } from "../../local/command-hint.ts";
import { takeProcessLock } from "../../local/process-lock.ts";
import type { Clone } from "../git/clone.ts";
import { type Standing, Worktree } from "../git/worktree.ts";
import type { ServedRepo, Workplace } from "../workplace.ts";

export interface KeptWorktree extends Standing {
  path: string;
}

/** The worktrees that tasks have left in a clone, or are using. */
export async function keptWorktrees(clone: Clone, copyFiles: string[]): Promise<KeptWorktree[]> {
  const kept: KeptWorktree[] = [];
  for (const name of await namesIn(clone)) {
    const worktree = new Worktree(clone, name, copyFiles);
    kept.push({ path: worktree.path, ...(await worktree.standing()) });
  }
  return kept;
}

/** Removes each idle worktree that holds nothing of its own, and gives how many do hold something. */
export async function tidyWorktrees(clone: Clone, copyFiles: string[], idleMs: number): Promise<number> {
  let holdingWork = 0;
  for (const name of await namesIn(clone)) {
    const lock = clone.lineageLock(name.replace(/-follow-up-\d+$/, ""));
    const release = await takeProcessLock(lock, () => "A task is using it.").catch(() => undefined);
    if (!release) continue;
    try {
      const worktree = new Worktree(clone, name, copyFiles);
      const { holds, branch, usedAt } = await worktree.standing();
      if (holds) holdingWork++;
      if (holds || !usedAt || Date.now() - Date.parse(usedAt) < idleMs) continue;
      await worktree.remove(branch ? [branch] : []);
    } finally {
      await release();
    }
  }
  return holdingWork;
}

export async function keepTidying(
  { log, env, timing }: Workplace,
  { clone, config }: ServedRepo,
  signal: AbortSignal,
): Promise<void> {
  let told = 0;
  while (!signal.aborted) {
    try {
      const count = await tidyWorktrees(clone.forTask({}, signal), config.copyFiles, timing.idleWorktreeMs);
      const next = commandHint("worker worktrees", env);
      if (count > told) log.warn(`Worktrees with unfinished work in ${clone.root}: ${count}. List them there: ${next}`);
      told = count;
    } catch (err) {
      if (!signal.aborted) log.warn({ err }, `Could not remove old worktrees from ${clone.root}`);
    }
    await sleep(timing.tidyMs, undefined, { signal }).catch(() => {});
  }
}

async function namesIn(clone: Clone): Promise<string[]> {
  const entries = await readdir(clone.worktrees, { withFileTypes: true }).catch(() => []);
  return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : []));
}
