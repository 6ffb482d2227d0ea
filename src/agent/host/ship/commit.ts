import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "../../../core/git.ts";
import { conflict, invalid } from "../../../http/http-error.ts";
import type { CommitOrder, Shipped } from "../../../protocol/ship.ts";
import { type Change, changesIn, dropFromIndex, type Entry, putEntries, rowsOf } from "../workspace/comparison.ts";
import { CHANGED_SINCE, stageReviewed, type Uncommitted, uncommittedChanges } from "../workspace/uncommitted.ts";
import { conflictsIn, isMerging, NO_BRANCH, startBranch } from "./branch.ts";
import { push } from "./push.ts";
import { gitOf, type Repository, runWithHooks } from "./repository.ts";

const NAMED_FILES = 10;
const HOOK_EDITED = "A hook changed the commit, so it is no longer what you reviewed. Review the branch, then push.";

type Made = Pick<Shipped, "hookOutput" | "changedByHooks">;

/** Commits exactly the files that were reviewed, even if they change meanwhile. */
export async function commitReviewed(repository: Repository, order: CommitOrder): Promise<Shipped> {
  const git = gitOf(repository);
  const changes = await uncommittedChanges(repository);
  const branch = order.branch ?? changes.branch;
  if (["rebase-merge", "rebase-apply"].some((name) => existsSync(join(repository.gitDir, name))))
    throw conflict("unresolved_merge", "A rebase is under way there. Have the agent finish or abort it.");
  if (!branch) throw new Error(NO_BRANCH);
  if (changes.revision !== order.revision) throw new Error(CHANGED_SINCE);
  const files = chosenFiles(changes.files, order.paths);
  const commits = order.message !== undefined && (files.length > 0 || isMerging(repository));
  if (commits) refuseConflicts(await conflictsIn(git));
  if (commits && isMerging(repository) && files.length < chosenFiles(changes.files).length)
    throw new Error("Git commits a merge whole. Choose every file.");
  if (order.branch) await startBranch(git, order.branch);

  const made: Made = commits ? await commit(repository, { ...changes, files }, order) : {};
  const head = await git(["rev-parse", "HEAD"]);
  const result = { branch, commit: head, pushed: false, pushError: null, ...made };
  if (!order.push) return result;
  if (made.changedByHooks) return { ...result, pushError: HOOK_EDITED };
  return push(repository, head, order.hooks).then(
    (output) => ({ ...result, pushed: true, hookOutput: `${made.hookOutput ?? ""}\n${output}`.trim() || undefined }),
    (error: Error) => ({ ...result, pushError: error.message }),
  );
}

/** A repository inside the project is left out. */
function chosenFiles(all: Change[], paths = all.map(({ path }) => path)): Change[] {
  const byPath = new Map(all.map((file) => [file.path, file]));
  return [...new Set(paths)].flatMap((path) => {
    const file = byPath.get(path);
    if (!file) throw invalid(`${path} is not among the changes that can be committed.`);
    return file.opaque === "repository" ? [] : file;
  });
}

/** Works in an index of its own. Whatever is staged in the project's survives a refusal, and stays out of the commit. */
async function commit(repository: Repository, changes: Uncommitted, { message, hooks }: CommitOrder): Promise<Made> {
  const { gitDir, prefix } = repository;
  const [index, indexFile] = [join(gitDir, "index"), join(gitDir, `index-${randomUUID()}`)];
  const [git, apart] = [gitOf(repository), gitOf(repository, indexFile)];
  const merging = isMerging(repository);
  if (existsSync(`${index}.lock`)) throw new Error(`Another git is at work there. If none is, delete ${index}.lock.`);
  try {
    if (existsSync(index)) await cp(index, indexFile, { preserveTimestamps: true });
    if (!merging) await apart(["read-tree", ...(changes.head ? ["--reset", changes.head] : ["--empty"])]);
    await stageReviewed(repository, changes, indexFile);
    if (merging) refuseConflicts(await withMarkers(apart));
    const reviewed = await apart(["write-tree"]);
    if ((await git.ask(["rev-parse", "--verify", "-q", "HEAD"])) !== changes.head) throw new Error(CHANGED_SINCE);
    const args = ["commit", "--quiet", "--cleanup=whitespace", `--message=${message}`];
    const output = await runWithHooks(repository, args, { hooks, indexFile });

    const edited = await pathsBetween(git, reviewed, "HEAD");
    const chosen = changes.files.flatMap(({ path, oldPath }) => [path, oldPath ?? path].map((each) => prefix + each));
    await matchCommit(git, new Set([...chosen, ...edited]));
    return { hookOutput: output || undefined, changedByHooks: edited.length > 0 ? edited : undefined };
  } finally {
    await rm(indexFile, { force: true });
  }
}

/** Brings these paths of the project's index up to HEAD, and no others. */
async function matchCommit(git: Git, paths: Set<string>): Promise<void> {
  const stale = changesIn(
    await git(["diff-index", "--cached", "--raw", "-z", "--ignore-submodules=none", "HEAD", "--"]),
  );
  const ours = stale.filter(({ path }) => paths.has(path));
  await dropFromIndex(
    git,
    ours.flatMap(({ path, before }) => (before ? [] : path)),
  );
  await putEntries(
    git,
    ours.flatMap(({ path, before }): [string, Entry][] => (before ? [[path, before]] : [])),
  );
}

async function pathsBetween(git: Git, before: string, after: string): Promise<string[]> {
  return rowsOf(await git(["diff-tree", "-r", "--name-only", "-z", "--ignore-submodules=none", before, after, "--"]));
}

/** Git takes `git add` as the word that a file is resolved, and an agent may give that word too soon. */
async function withMarkers(git: Git): Promise<string[]> {
  const search = ["diff-index", "--cached", "--name-only", "-z", "--no-textconv", "-G^(<{7}|>{7}) "];
  const sides = await Promise.all(["HEAD", "MERGE_HEAD"].map((side) => git.ask([...search, side, "--"])));
  const [ours = [], theirs] = sides.map((listing) => (listing === undefined ? undefined : rowsOf(listing)));
  return ours.filter((path) => theirs?.includes(path) ?? true);
}

function refuseConflicts(paths: string[]): void {
  if (paths.length === 0) return;
  const more = paths.length > NAMED_FILES ? [`and ${paths.length - NAMED_FILES} more`] : [];
  const named = [...paths.slice(0, NAMED_FILES), ...more].join("\n");
  throw conflict("unresolved_merge", `These files have unresolved conflicts, so nothing was committed:\n${named}`);
}
