import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import { askGit, git } from "../../../local/git.ts";
import type { CommitResult, commitRequest, WorkspaceDiff } from "../../../protocol/agents.ts";

const MAX_PATCH_CHARACTERS = 1_000_000;

interface Snapshot {
  head: string | undefined;
  /** The trees of HEAD, and of the files as they are now. */
  before: string;
  after: string;
  revision: string;
}

export function currentBranch(directory: string): Promise<string | undefined> {
  return askGit(directory, ["symbolic-ref", "--short", "-q", "HEAD"]);
}

export async function workspaceDiff(directory: string): Promise<WorkspaceDiff> {
  const { head, before, after, revision } = await snapshot(directory);
  const patch = await git(directory, ["-c", "core.quotePath=false", "diff-tree", "-p", "-M", before, after]);
  const unpushed = head && (await git(directory, ["rev-list", "--count", "HEAD", "--not", "--remotes"]));
  return {
    branch: (await currentBranch(directory)) ?? null,
    patch: patch && `${patch.slice(0, MAX_PATCH_CHARACTERS)}\n`,
    truncated: patch.length > MAX_PATCH_CHARACTERS,
    unpushedCommits: Number(unpushed ?? 0),
    revision,
  };
}

/** Commits exactly the files that were reviewed, even if they change meanwhile. */
export async function commitReviewed(directory: string, request: z.infer<typeof commitRequest>): Promise<CommitResult> {
  const branch = await currentBranch(directory);
  if (!branch) throw new Error("No branch is checked out there. Check one out, then commit.");
  const { before, after, revision } = await snapshot(directory);
  if (revision !== request.revision) throw new Error("The files have changed since you looked. Open the diff again.");
  if (request.message !== undefined && before !== after) {
    await git(directory, ["read-tree", "--reset", after]);
    await git(directory, ["commit", "--quiet", `--message=${request.message}`]);
  }
  const commit = await git(directory, ["rev-parse", "HEAD"]);
  if (!request.push) return { branch, commit, pushed: false, pushError: null };
  const pushError = await git(directory, ["push", "--set-upstream", "origin", `HEAD:refs/heads/${branch}`]).then(
    () => null,
    (error: Error) => error.message,
  );
  return { branch, commit, pushed: pushError === null, pushError };
}

/** Stages everything in a copy of the index, which leaves the real one as it was. */
async function snapshot(directory: string): Promise<Snapshot> {
  const gitDirectory = await askGit(directory, ["rev-parse", "--absolute-git-dir"]);
  if (!gitDirectory) throw new Error("This room's project is not a git repository.");
  const head = await askGit(directory, ["rev-parse", "--verify", "-q", "HEAD"]);
  const before = await git(directory, head ? ["rev-parse", `${head}^{tree}`] : ["mktree"]);
  const [index, copy] = [join(gitDirectory, "index"), join(gitDirectory, `index-${randomUUID()}`)];
  try {
    if (existsSync(index)) await cp(index, copy, { preserveTimestamps: true });
    await git(directory, ["add", "--all"], { GIT_INDEX_FILE: copy });
    const after = await git(directory, ["write-tree"], { GIT_INDEX_FILE: copy });
    return { head, before, after, revision: `${head ?? "unborn"}:${after}` };
  } finally {
    await rm(copy, { force: true });
  }
}
