import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import { editsIn, gitAt, type PinnedPlace, stage } from "../../../core/git.ts";
import type { CommitResult, commitRequest, WorkspaceDiff } from "../../../protocol/agents.ts";

const MAX_PATCH_CHARACTERS = 1_000_000;

interface Snapshot {
  head: string | undefined;
  /** The trees of HEAD, and of the files as they are now. */
  before: string;
  after: string;
  revision: string;
}

export function currentBranch(workTree: string, gitDir?: string): Promise<string | undefined> {
  return gitAt({ workTree, gitDir }).ask(["symbolic-ref", "--short", "-q", "HEAD"]);
}

export async function workspaceDiff(place: PinnedPlace): Promise<WorkspaceDiff> {
  const git = gitAt(place);
  const { head, before, after, revision } = await snapshot(place);
  const patch = await git(["-c", "core.quotePath=false", "diff-tree", "-p", "-M", before, after]);
  const unpushed = head && (await git(["rev-list", "--count", "HEAD", "--not", "--remotes"]));
  return {
    branch: (await currentBranch(place.workTree, place.gitDir)) ?? null,
    patch: patch && `${patch.slice(0, MAX_PATCH_CHARACTERS)}\n`,
    truncated: patch.length > MAX_PATCH_CHARACTERS,
    unpushedCommits: Number(unpushed ?? 0),
    revision,
  };
}

/** Commits exactly the files that were reviewed, even if they change meanwhile. */
export async function commitReviewed(
  place: PinnedPlace,
  request: z.infer<typeof commitRequest>,
): Promise<CommitResult> {
  const git = gitAt(place);
  const branch = await currentBranch(place.workTree, place.gitDir);
  if (!branch) throw new Error("No branch is checked out there. Check one out, then commit.");
  const { before, after, revision } = await snapshot(place);
  if (revision !== request.revision) throw new Error("The files have changed since you looked. Open the diff again.");
  if (request.message !== undefined && before !== after) {
    await git(["read-tree", "--reset", after]);
    await git(["commit", "--quiet", `--message=${request.message}`]);
  }
  const commit = await git(["rev-parse", "HEAD"]);
  if (!request.push) return { branch, commit, pushed: false, pushError: null };
  const pushError = await git(["push", "--set-upstream", "origin", `HEAD:refs/heads/${branch}`]).then(
    () => null,
    (error: Error) => error.message,
  );
  return { branch, commit, pushed: pushError === null, pushError };
}

/** Stages everything in a copy of the index, which leaves the real one as it was. */
async function snapshot(place: PinnedPlace): Promise<Snapshot> {
  const git = gitAt(place);
  const head = await git.ask(["rev-parse", "--verify", "-q", "HEAD"]);
  const before = await git(head ? ["rev-parse", `${head}^{tree}`] : ["mktree"]);
  const [index, copy] = [join(place.gitDir, "index"), join(place.gitDir, `index-${randomUUID()}`)];
  try {
    if (existsSync(index)) await cp(index, copy, { preserveTimestamps: true });
    const onCopy = gitAt({ ...place, indexFile: copy });
    await stage(onCopy, await editsIn(onCopy, "dirty"));
    const after = await onCopy(["write-tree"]);
    return { head, before, after, revision: `${head ?? "unborn"}:${after}` };
  } finally {
    await rm(copy, { force: true });
  }
}
