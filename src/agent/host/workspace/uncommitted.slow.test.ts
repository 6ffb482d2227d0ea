import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { parsePatch } from "diff";
import { expect, test } from "vitest";
import { git, gitProject, writeFiles } from "../../../../test/harness/project.ts";
import { scratchDirectory } from "../../../../test/harness/scratch.ts";
import { checkoutOf } from "./checkout.ts";
import { filePatch, wholePatch } from "./patches.ts";
import { stageReviewed, uncommittedChanges } from "./uncommitted.ts";

const TEN_LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n";

async function repository(files, folder = "") {
  const root = gitProject(scratchDirectory(), files);
  const project = join(root, folder);
  const home = join(project, "canon-home");
  const checkout = await checkoutOf({ project, directory: project, home, store: scratchDirectory() });
  return { root, checkout, look: (since?) => uncommittedChanges(checkout, since) };
}

const summary = ({ files }) =>
  files.map((file) => `${file.status} ${file.path} +${file.added} -${file.removed} ${file.opaque ?? ""}`.trim());

test("every kind of change is listed, and looking leaves the repository as it was", async () => {
  const { root, look } = await repository({ "a b.txt": "a\n", old: TEN_LINES, gone: "g\n", run: "x\n", link: "l\n" });
  git(root, "mv", "old", "new");
  for (const name of ["gone", "link"]) rmSync(join(root, name));
  symlinkSync("run", join(root, "link"));
  chmodSync(join(root, "run"), 0o755);
  writeFiles(root, { "a b.txt": "b\nc\n", "é\t.bin": "\0", "gone/in": "i\n", "canon-home/key": "k", "huge.log": "" });
  truncateSync(join(root, "huge.log"), 112e6);
  mkdirSync(join(root, "fresh"));
  git(join(root, "fresh"), "init", "-q");
  const state = () => [readdirSync(join(root, ".git"), { recursive: true }), readFileSync(join(root, ".git/index"))];
  const before = state();
  const changes = await look();
  expect(summary(changes)).toEqual([
    "modified a b.txt +2 -1",
    "added fresh/ +0 -0 repository",
    "deleted gone +0 -1",
    "added gone/in +1 -0",
    "added huge.log +0 -0 unread",
    "modified link +1 -1",
    "renamed new +0 -0",
    "modified run +0 -0",
    "added é\t.bin +0 -0 binary",
  ]);
  expect(state()).toEqual(before);
  expect((await filePatch(changes.trees, changes.files[2])).patch).toMatch(/^diff --git a\/gone b\/gone\n.*\n-g\n$/s);
  const { patch } = await wholePatch(changes, ({ path }) => path === "gone/in");
  expect(patch).toContain("diff --git a/gone/in b/gone/in\ndiff --git a/link");
  expect(patch).toContain("diff --git a/huge.log b/huge.log\n");
  expect(patch).toContain("rename to new\n");
});

test("a long file is cut by itself, and those after it are shown whole", async () => {
  const { root, look } = await repository({ keep: "" });
  const long = `${"x".repeat(99)}\n`.repeat(20_000);
  writeFiles(root, { "a.txt": long, "b.txt": long, "secrets.env": "KEY=1\n" });
  const changes = await look();
  const { patch, truncated } = await wholePatch(changes, () => false);
  expect([truncated, patch.length <= 1_000_000, patch.endsWith("+KEY=1\n")]).toEqual([true, true, true]);
  expect(parsePatch(patch).map(({ newFileName }) => newFileName)).toEqual(["b/a.txt", "b/b.txt", "b/secrets.env"]);
  expect(await filePatch(changes.trees, changes.files[0])).toMatchObject({ truncated: true });
  expect(await filePatch(changes.trees, changes.files[2])).toMatchObject({ truncated: false });
});

test("a project in a subfolder has only its own changes, named from there, since HEAD or an earlier commit", async () => {
  const { root, look } = await repository({ "app/a": "a\n", "app/b": "b\n", other: "o\n" }, "app");
  const base = git(root, "rev-parse", "HEAD");
  writeFiles(root, { "app/a": "a\na\n", "app/b": "c\n", other: "p\n" });
  git(root, "commit", "-qam", "Work");
  writeFiles(root, { "app/b": "b\n", "app/c": "c\n", another: "" });
  expect(summary(await look())).toEqual(["modified b +1 -1", "added c +1 -0"]);
  const branch = await look(base);
  expect(summary(branch)).toEqual(["modified a +1 -0", "added c +1 -0"]);
  expect((await filePatch(branch.trees, branch.files[0])).patch).toContain("+++ b/a\n");
});

test.each([
  ["small", 10],
  ["unread", 11e6],
])("a %s file that changes after the look changes the revision, and is not staged", async (_, bytes) => {
  const { root, checkout, look } = await repository({ keep: "" });
  writeFiles(root, { file: "" });
  truncateSync(join(root, "file"), bytes);
  const reviewed = await look();
  expect((await look()).revision).toBe(reviewed.revision);
  await stageReviewed(checkout, reviewed, join(scratchDirectory(), "index"));
  truncateSync(join(root, "file"), bytes + 1);
  expect((await look()).revision).not.toBe(reviewed.revision);
  await expect(stageReviewed(checkout, reviewed, join(scratchDirectory(), "index"))).rejects.toThrow("have changed");
});

test("an unresolved merge is marked", async () => {
  const { root, look } = await repository({ a: "a\n" });
  git(root, "checkout", "-qb", "theirs");
  writeFiles(root, { a: "theirs\n" });
  git(root, "commit", "-qam", "Theirs");
  git(root, "checkout", "-q", "main");
  writeFiles(root, { a: "ours\n" });
  git(root, "commit", "-qam", "Ours");
  expect(() => git(root, "merge", "theirs")).toThrow();
  expect((await look()).files).toMatchObject([{ path: "a", conflicted: true, added: 4 }]);
});
