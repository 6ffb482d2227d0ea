import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { optionalProgram } from "../../../../test/harness/programs.ts";
import { git, gitProject, writeFiles } from "../../../../test/harness/project.ts";
import { scratchDirectory } from "../../../../test/harness/scratch.ts";
import { ship } from "../../../../test/harness/shipping.ts";
import { addWorktree } from "../workspace/worktree.ts";

describe.skipIf(!optionalProgram("git-lfs"))("Git LFS", () => {
  test("a new worktree has the large files with no remote, and a push without hooks uploads new ones", async () => {
    const project = gitProject(scratchDirectory());
    git(project, "lfs", "install", "--local");
    git(project, "lfs", "track", "*.bin");
    git(writeFiles(project, { "old.bin": "old content" }), "add", "-A");
    git(project, "commit", "-qm", "Add a large file");
    const env = { PATH: process.env.PATH, HOME: scratchDirectory() };
    const directory = await addWorktree({ project, root: join(scratchDirectory(), "room"), branch: "room", env });
    expect(readFileSync(join(directory, "old.bin"), "utf8")).toBe("old content");

    const remote = scratchDirectory();
    git(remote, "init", "-q", "--bare");
    git(project, "remote", "add", "origin", `file://${remote}`);
    writeFiles(directory, { "new.bin": "new content" });
    expect(await ship(project, { push: true }, directory)).toMatchObject({ pushed: true, pushError: null });

    const clone = scratchDirectory();
    git(clone, "clone", "-q", "--no-checkout", "--branch=room", `file://${remote}`, ".");
    git(clone, "lfs", "install", "--local");
    git(clone, "reset", "-q", "--hard");
    expect(git(clone, "show", "HEAD:new.bin")).toMatch(/^version /);
    expect(["old.bin", "new.bin"].map((name) => readFileSync(join(clone, name), "utf8"))).toEqual([
      "old content",
      "new content",
    ]);
  });
});
