import { join } from "node:path";
import type { z } from "zod";
import { gitAt } from "../../../core/git.ts";
import type { CommitResult, commitRequest } from "../../../protocol/agents.ts";
import type { Checkout } from "./checkout.ts";
import { CHANGED_SINCE, stageReviewed, uncommittedChanges } from "./uncommitted.ts";

export function currentBranch(workTree: string, gitDir?: string): Promise<string | undefined> {
  return gitAt({ workTree, gitDir }).ask(["symbolic-ref", "--short", "-q", "HEAD"]);
}

/** Commits exactly the files that were reviewed, even if they change meanwhile. */
export async function commitReviewed(place: Checkout, request: z.infer<typeof commitRequest>): Promise<CommitResult> {
  const git = gitAt(place);
  const branch = await currentBranch(place.workTree, place.gitDir);
  if (!branch) throw new Error("No branch is checked out there. Check one out, then commit.");
  const changes = await uncommittedChanges(place);
  if (changes.revision !== request.revision) throw new Error(CHANGED_SINCE);
  if (request.message !== undefined && changes.files.some(({ opaque }) => opaque !== "repository")) {
    await stageReviewed(place, changes, join(place.gitDir, "index"));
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
