import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git, gitProject, writeFiles } from "../../../../test/harness/project.ts";
import { scratchDirectory } from "../../../../test/harness/scratch.ts";
import { addHook, addRemote, repositoryAt, ship } from "../../../../test/harness/shipping.ts";
import { addWorktree, removeWorktree } from "../workspace/worktree.ts";
import { standingOf } from "./branch.ts";

async function room(files, prepare = () => {}, folder = "") {
  const repository = gitProject(scratchDirectory(), files);
  prepare(repository);
  const project = join(repository, folder);
  const root = join(scratchDirectory(), "room");
  const directory = await addWorktree({ project, root, branch: "canon/room" });
  async function commit() {
    await ship(project, {}, directory);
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

const lastCommit = (project) => git(project, "show", "--format=", "--name-status", "HEAD").split("\n");
const status = (project) => git(project, "status", "--porcelain").split("\n");

function halfStaged() {
  const project = gitProject(scratchDirectory(), { "a.js": "1", "half.js": "1", "old.js": "moves\n" });
  git(writeFiles(project, { "half.js": "2" }), "add", "half.js");
  rmSync(join(project, "old.js"));
  return writeFiles(project, { "a.js": "2", "half.js": "3", "[new] ü.js": "moves\n" });
}

test("only the chosen files are committed, and what was staged of others stays staged", async () => {
  const project = halfStaged();
  await expect(ship(project, { paths: ["../a.js"] })).rejects.toMatchObject({ status: 400 });
  await ship(project, { paths: ["[new] ü.js"], message: "#12 Move it" });
  expect(lastCommit(project)).toEqual([expect.stringMatching(/^R100\told.js/)]);
  expect(git(project, "log", "-1", "--format=%s")).toBe("#12 Move it");
  expect(status(project)).toEqual([" M a.js", "MM half.js"]);
  expect(git(project, "show", ":half.js")).toBe("2");
});

test("a commit that fails leaves the index as it was", async () => {
  const project = halfStaged();
  git(project, "config", "user.name", "");
  const index = readFileSync(join(project, ".git/index"));
  await expect(ship(project)).rejects.toThrow(/tell me who you are.\n\nRun\n/);
  expect(readFileSync(join(project, ".git/index"))).toEqual(index);
});

test("a project that is a subfolder commits nothing outside it, staged or not", async () => {
  const top = gitProject(scratchDirectory(), { "app/a": "1", staged: "1", edited: "1" });
  git(writeFiles(top, { "app/a": "2", staged: "2", edited: "2" }), "add", "staged");
  await ship(join(top, "app"));
  expect(lastCommit(top)).toEqual(["M\tapp/a"]);
  expect(status(top)).toEqual([" M edited", "M  staged"]);
});

test("a first commit can start a branch, whose name must be new and one that git takes", async () => {
  const project = writeFiles(scratchDirectory(), { a: "1" });
  git(project, "init", "-qb", "main");
  writeFiles(project, { ".git/config": "[user]\nname = Test\nemail = test@example.invalid" });
  for (const branch of ["two words", "--force"])
    await expect(ship(project, { branch })).rejects.toThrow(/does not take/);
  expect(await ship(project, { branch: "first" })).toMatchObject({ branch: "first" });
  await ship(writeFiles(project, { a: "2" }), { branch: "second" });
  await expect(ship(writeFiles(project, { a: "3" }), { branch: "first" })).rejects.toThrow(/already/);
  expect(["first", "second"].map((branch) => git(project, "show", `${branch}:a`))).toEqual(["1", "2"]);
});

test("a merge is refused until it is resolved, and then committed whole with both parents", async () => {
  const project = gitProject(scratchDirectory(), { a: "1\n", b: "1\n" });
  git(project, "checkout", "-qb", "other");
  git(writeFiles(project, { a: "theirs\n", b: "2\n" }), "commit", "-qam", "Theirs");
  git(project, "checkout", "-q", "main");
  git(writeFiles(project, { a: "ours\n" }), "commit", "-qam", "Ours");
  expect(() => git(project, "merge", "other")).toThrow();
  const refusal = { code: "unresolved_merge", message: expect.stringMatching(/:\na$/) };
  expect(await standingOf(await repositoryAt(project))).toMatchObject({ merging: true, conflicts: ["a"] });
  await expect(ship(project)).rejects.toMatchObject(refusal);
  git(project, "add", "a");
  await expect(ship(project)).rejects.toMatchObject(refusal);
  await expect(ship(writeFiles(project, { a: "both\n" }), { paths: ["a"] })).rejects.toThrow(/merge whole/);
  await ship(project);
  expect(git(project, "log", "-1", "--format=%P").split(" ")).toHaveLength(2);
  expect(status(project)).toEqual([""]);
});

describe("hooks", () => {
  test("run only when asked, see git as a terminal does, and have their refusal shown line by line", async () => {
    const project = halfStaged();
    git(project, "config", "core.hooksPath", ".git/own-hooks");
    addHook(
      project,
      ".git/own-hooks/pre-commit",
      "git diff --cached --name-only -- '*.js'; echo 'lint failed' >&2; exit 1",
    );
    expect((await standingOf(await repositoryAt(project))).hooks).toEqual(["pre-commit"]);
    const before = status(project);
    await expect(ship(project, { hooks: true, paths: ["a.js"] })).rejects.toMatchObject({
      status: 409,
      message: expect.stringMatching(/:\na.js\nlint failed$/),
    });
    expect(status(project)).toEqual(before);
    await ship(project, { paths: ["a.js"] });
    expect(lastCommit(project)).toEqual(["M\ta.js"]);
  });

  test("that edit the commit keep it from being pushed unseen", async () => {
    const project = halfStaged();
    const remote = addRemote(project, "origin");
    addHook(project, ".git/hooks/pre-commit", "echo formatted; printf 9 > a.js; git add a.js");
    const result = await ship(project, { hooks: true, push: true, paths: ["a.js"] });
    expect(result).toMatchObject({ pushed: false, changedByHooks: ["a.js"], hookOutput: "formatted" });
    expect(git(remote, "log", "--format=%s")).toBe("Start");
    expect(status(project)).not.toContainEqual(expect.stringContaining("a.js"));
  });

  test("that refuse a push leave the commit standing", async () => {
    const project = halfStaged();
    addRemote(project, "origin");
    addHook(project, ".git/hooks/pre-push", "echo tests failed; exit 1");
    const result = await ship(project, { hooks: true, push: true });
    expect(result).toMatchObject({
      commit: git(project, "rev-parse", "HEAD"),
      pushError: expect.stringContaining("\ntests failed\n"),
    });
  });
});

test("a push goes to the branch's own remote, though another has the commit, and is never forced", async () => {
  const project = gitProject(scratchDirectory());
  const [company, fork] = ["company", "fork"].map((name) => addRemote(project, name));
  git(project, "checkout", "-qb", "topic", "company/main");
  git(project, "commit", "-qm", "Mine", "--allow-empty");
  git(project, "push", "-q", "fork", "topic");
  const standing = async () => standingOf(await repositoryAt(project));
  expect(await standing()).toMatchObject({ target: { remote: "company", branch: "topic" }, unpushedCommits: 1 });
  expect(await ship(project, { push: true })).toMatchObject({ pushed: true });
  expect(git(company, "branch", "--format=%(refname:short) %(subject)")).toBe("main Start\ntopic Mine");
  expect(await standing()).toMatchObject({ unpushedCommits: 0 });

  git(project, "config", "remote.pushDefault", "fork");
  git(project, "commit", "-qm", "Rewritten", "--allow-empty", "--amend");
  expect((await ship(project, { push: true })).pushError).toMatch(/has commits that this branch lacks/);
  expect(git(fork, "log", "-1", "--format=%s", "topic")).toBe("Mine");
});
