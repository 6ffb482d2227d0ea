import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, gitProject, writeFiles } from "../../../../test/harness/project.ts";
import { scratchDirectory } from "../../../../test/harness/scratch.ts";
import { checkoutOf } from "./checkout.ts";
import { commitReviewed } from "./review.ts";
import { uncommittedChanges } from "./uncommitted.ts";
import { addWorktree, removeWorktree } from "./worktree.ts";

async function room(files, prepare = () => {}, folder = "") {
  const repository = gitProject(scratchDirectory(), files);
  prepare(repository);
  const project = join(repository, folder);
  const root = join(scratchDirectory(), "room");
  const directory = await addWorktree({ project, root, branch: "canon/room" });
  async function commit() {
    const place = await checkoutOf({ project, directory, home: scratchDirectory(), store: scratchDirectory() });
    await commitReviewed(place, { revision: (await uncommittedChanges(place)).revision, message: "Work", push: false });
    return git(repository, "diff", "--name-status", "main", "canon/room").split("\n");
  }
  return { project, root, directory, commit };
}

test("a rewritten .git, or a repository in a submodule's place, runs nothing and diverts no commit", async () => {
  const { root, commit } = await room({ "app/a.txt": "a" }, (repository) => {
    git(repository, "update-index", "--add", "--cacheinfo", `160000,${git(repository, "rev-parse", "HEAD")},sub`);
    git(repository, "commit", "-qm", "Add a submodule");
  });
  const ran = join(scratchDirectory(), "ran");
  const planted = gitProject(join(root, "sub"), { ".gitattributes": "* filter=x", "f.txt": "1" });
  git(planted, "config", "filter.x.clean", `touch ${ran}; cat`);
  const elsewhere = `gitdir: ${planted}/.git`;
  writeFiles(root, { ".git": elsewhere, "app/.git": elsewhere, ".gitattributes": "* filter=x", "sub/f.txt": "2" });
  writeFiles(root, { "app/a.txt": "b" });
  expect(await commit()).toEqual(["A\t.gitattributes", "M\tapp/a.txt", "M\tsub"]);
  expect(await commit()).toHaveLength(3);
  expect(existsSync(ran)).toBe(false);
});

test("a commit takes what is staged and what is not, and does not bring back a file that was untracked", async () => {
  const { root, commit } = await room({ "app/a.txt": "a", gone: "1", secret: "2", file: "3" });
  git(root, "rm", "-q", "--cached", "secret");
  for (const name of ["gone", "file"]) rmSync(join(root, name));
  writeFiles(root, { ".gitignore": "secret", "file/inside": "4", "app/staged": "5" });
  git(root, "add", "app/staged");
  expect(await commit()).toEqual([
    "A\t.gitignore",
    "A\tapp/staged",
    "D\tfile",
    "A\tfile/inside",
    "D\tgone",
    "D\tsecret",
  ]);
});

test("a worktree is removed only once nothing in it is uncommitted", async () => {
  const { project, root, directory, commit } = await room({ "app/a.txt": "a" }, undefined, "app");
  writeFiles(root, { "app/b.txt": "b" });
  await removeWorktree(project, directory);
  expect(await commit()).toEqual(["A\tapp/b.txt"]);
  await removeWorktree(project, directory);
  expect(existsSync(root)).toBe(false);
});
