import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, gitProject, writeFiles } from "../../../../test/harness/project.ts";
import { scratchDirectory } from "../../../../test/harness/scratch.ts";
import { addWorktree, isHalfMade } from "./worktree.ts";

function wanted(project, more = {}) {
  const env = { PATH: process.env.PATH, HOME: scratchDirectory() };
  return { project, root: join(scratchDirectory(), "room"), branch: "canon/room", env, ...more };
}

function addSubmodule(repository, source, path) {
  git(repository, "-c", "protocol.file.allow=always", "submodule", "add", "-q", source, path);
  git(repository, "-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init", "--recursive");
  git(repository, "commit", "-qm", `Add ${path}`);
}

test("a checkout whose git was killed is made again", async () => {
  const files = { "app/a.txt": "a", "app/m.txt": "m", "app/z.txt": "z", ".gitattributes": "m.txt filter=fatal" };
  const repository = gitProject(scratchDirectory(), files);
  const killGits = `p=$PPID; while [ "$(ps -o comm= -p $p)" = git ]; do all="$p $all"; p=$(ps -o ppid= -p $p | tr -d " "); done; kill -9 $all`;
  git(repository, "config", "filter.fatal.smudge", killGits);
  const worktree = wanted(join(repository, "app"));
  await expect(addWorktree(worktree)).rejects.toThrow();
  expect([".git", "app/z.txt"].map((name) => existsSync(join(worktree.root, name)))).toEqual([true, false]);
  expect(isHalfMade(join(worktree.root, "app"))).toBe(true);

  git(repository, "config", "--unset", "filter.fatal.smudge");
  const directory = await addWorktree(worktree);
  expect(readFileSync(join(directory, "z.txt"), "utf8")).toBe("z");
  expect(git(directory, "status", "--porcelain")).toBe("");
  expect(isHalfMade(directory)).toBe(false);
  writeFiles(directory, { "work.txt": "kept" });
  expect(existsSync(join(await addWorktree(worktree), "work.txt"))).toBe(true);
});

test("submodules, nested ones too, come from the project's own copies and keep their addresses", async () => {
  const library = gitProject(scratchDirectory(), { "library.txt": "1" });
  addSubmodule(library, gitProject(scratchDirectory(), { "inner.txt": "2" }), "inner");
  const project = gitProject(scratchDirectory());
  addSubmodule(project, library, "vendor/my library");
  const config = readFileSync(join(project, ".git/config"), "utf8");

  // Git refuses these addresses, which are folders, so only the copies can have served.
  const directory = await addWorktree(wanted(project));
  expect(readFileSync(join(directory, "vendor/my library/inner/inner.txt"), "utf8")).toBe("2");
  expect(git(join(directory, "vendor/my library"), "remote", "get-url", "origin")).toBe(library);
  expect(git(directory, "status", "--porcelain")).toBe("");
  expect(readFileSync(join(project, ".git/config"), "utf8")).toBe(config);
});

test("a submodule with no copy is fetched, unless only the branch names its address", async () => {
  const project = gitProject(scratchDirectory());
  addSubmodule(project, gitProject(scratchDirectory(), { "known.txt": "1" }), "known");
  git(project, "checkout", "-qb", "canon/room");
  addSubmodule(project, gitProject(scratchDirectory(), { "planted.txt": "1" }), "planted");
  git(project, "submodule", "deinit", "-q", "--all");
  git(project, "checkout", "-q", "main");
  const warnings = [];
  const worktree = wanted(project, { warn: (problem) => warnings.push(problem) });
  writeFiles(worktree.env.HOME, { ".gitconfig": '[protocol "file"]\nallow = always' });

  const directory = await addWorktree(worktree);
  const has = (path) => existsSync(join(directory, path));
  expect([has("known/known.txt"), has("planted/planted.txt")]).toEqual([true, false]);
  expect(warnings).toEqual([expect.stringContaining("planted stays empty")]);
});
