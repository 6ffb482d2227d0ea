import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { git, gitProject, writeFiles } from "../../../test/harness/project.ts";
import { scratchDirectory } from "../../../test/harness/scratch.ts";
import { takeProcessLock } from "../../local/process-lock.ts";
import { Clone } from "../git/clone.ts";
import { Worktree } from "../git/worktree.ts";
import { TIMING } from "../timing.ts";
import { keptWorktrees, tidyWorktrees } from "./kept-worktrees.ts";

afterEach(() => vi.useRealTimers());

test("after a day, a worktree goes unless it holds work that is nowhere else, or a task has it", async () => {
  const root = gitProject(scratchDirectory(), { "a.txt": "a" });
  const clone = await Clone.containing(root, { PATH: process.env.PATH, HOME: root });
  const start = git(root, "rev-parse", "HEAD");
  async function leave(name, files = {}, commit = false) {
    const worktree = new Worktree(clone, name, [".env"]);
    await worktree.open(start);
    await worktree.enter(`fix/${name}`, start);
    writeFiles(worktree.path, files);
    if (commit) await worktree.commit("Work");
    return worktree;
  }
  await leave("idle", { ".env": "a copy" });
  await leave("edited", { "b.txt": "b" });
  await leave("committed", { "c.txt": "c" }, true);
  const pushed = await leave("pushed", { "d.txt": "d" }, true);
  await pushed.noteOnRemote(await pushed.head());
  await leave("busy-follow-up-1");
  await takeProcessLock(clone.lineageLock("busy"), String);
  writeFiles(join(clone.worktrees, "old.set-aside-1"), { "e.txt": "e" });

  expect(await tidyWorktrees(clone, [".env"], TIMING.idleWorktreeMs)).toBe(3);
  expect(readdirSync(clone.worktrees)).toHaveLength(6);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 25 * 3600_000 });
  await tidyWorktrees(clone, [".env"], TIMING.idleWorktreeMs);
  expect((await keptWorktrees(clone, [".env"])).map(({ branch, holds }) => [branch, holds])).toEqual([
    ["fix/busy-follow-up-1", null],
    ["fix/committed", "unpushed commits"],
    ["fix/edited", "uncommitted edits"],
    [null, "files that git cannot account for"],
  ]);
  expect(git(root, "branch", "--list", "fix/idle", "fix/pushed")).toBe("");
});
