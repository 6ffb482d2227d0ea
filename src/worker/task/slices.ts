import type { Change, CheckResult, PullRequest, Slice } from "../../protocol/work-values.ts";
import { workerApi } from "../../protocol/work-worker.ts";
import { failAs } from "../failure.ts";
import type { Checked } from "../git/worktree.ts";
import { allPassed, withChecks } from "../github/pull-request-body.ts";
import type { Run } from "./run.ts";

/** Tells the hub of a slice's pull request. `checked` is absent when another machine ran the checks. */
export function recordSlice(run: Run, slice: Slice, pullRequest: PullRequest, checked?: Checked): Promise<Change> {
  const body = { pullRequest, checks: checked?.checks ?? [] };
  const position = String(slice.position);
  return run.report.tell((hub, { id }) => hub.call(workerApi.reportSlice, { params: { id, position }, body }));
}

/** Comes before the push, so that failing work never sits in a pull request that is marked ready. */
export async function withdrawIfFailing(run: Run, pullRequest: PullRequest, checks: CheckResult[]): Promise<void> {
  if (pullRequest.draft || !checks.some(({ verdict }) => verdict === "failed")) return;
  await run.github
    .setDraft(pullRequest.number, true)
    .catch(failAs("A check failed and the pull request could not be made a draft, so nothing was pushed."));
}

/** Shows the newest results in the body. A draft is marked ready only if it was a draft because of its checks. */
export async function refreshPullRequest(
  run: Run,
  slice: Slice,
  number: number,
  checks: CheckResult[],
): Promise<PullRequest> {
  const { github } = run;
  const failed = failAs("The commits were pushed, but gh could not update the pull request.");
  const { url, state, isDraft, body } = await github.activity(number).catch(failed);
  await github.edit(number, { body: withChecks(body, checks) }).catch(failed);
  const promote = state === "open" && isDraft && allPassed(checks) && !allPassed(slice.checks);
  if (promote) await github.setDraft(number, false).catch(failed);
  run.report.step("passed", `Updated pull request #${number}`);
  return { number, url, state, draft: isDraft && !promote };
}
