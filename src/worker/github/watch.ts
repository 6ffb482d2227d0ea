import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { type WatchedChange, workerApi } from "../../protocol/work-worker.ts";
import type { ServedRepo, Workplace } from "../workplace.ts";
import type { Activity } from "./activity.ts";
import { feedbackIn, fromWriters, isFromBranch } from "./feedback.ts";

const ACCESS_REMEMBERED_MS = 5 * 60_000;

type WatchedSlice = WatchedChange["slices"][number];

/** Looks at the repository's open pull requests again and again, and tells the hub what has become of them. */
export async function watchPullRequests(
  { hub, log }: Workplace,
  { repoId, config, clone, github: unstoppable }: ServedRepo,
  everyMs: number,
  signal: AbortSignal,
): Promise<void> {
  const github = unstoppable.forTask({}, signal);
  const access = new LRUCache<string, boolean>({
    max: 1_000,
    ttl: ACCESS_REMEMBERED_MS,
    fetchMethod: (login) => github.hasWriteAccess(login),
  });

  async function look({ changeId, slices }: WatchedChange): Promise<void> {
    const seen = new Map<WatchedSlice, Activity>();
    for (const slice of slices) {
      if (!slice.pullRequest || slice.pullRequest.state === "merged") continue;
      const activity = await github.activity(slice.pullRequest.number);
      if (!isFromBranch(activity, slice.branch)) continue;
      slice.pullRequest = { ...slice.pullRequest, state: activity.state, draft: activity.isDraft };
      seen.set(slice, activity);
    }
    for (const [slice, activity] of seen) {
      const { number, url, state, isDraft: draft } = activity;
      if (state === "open") await retarget(slices.slice(0, slice.position - 1), activity);
      const fresh = state === "open" ? feedbackIn(activity).filter(({ key }) => !slice.handled.includes(key)) : [];
      const feedback = await fromWriters(fresh, (login) => access.forceFetch(login));
      await hub.call(workerApi.reportPullRequest, {
        params: { id: changeId, position: String(slice.position) },
        body: {
          pullRequest: { number, url, state, draft },
          feedback: feedback.map(({ key }) => key),
          maxFollowUps: config.followUps,
        },
        signal,
      });
    }
  }

  async function retarget(earlier: WatchedSlice[], { number, baseRefName }: Activity): Promise<void> {
    const isMerged = ({ pullRequest }: WatchedSlice): boolean => pullRequest?.state === "merged";
    if (!earlier.some((slice) => slice.branch === baseRefName && isMerged(slice))) return;
    const base = earlier.findLast((slice) => !isMerged(slice))?.branch ?? (await clone.defaultBranch());
    await github.edit(number, { base });
    log.info(`Pull request ${number} of ${github.repo} now targets ${base}`);
  }

  function complain(err: unknown): void {
    if (!signal.aborted) log.warn({ err }, `Could not look at the pull requests of ${github.repo}, and will try again`);
  }

  while (!signal.aborted) {
    const watched = await hub.call(workerApi.listWatched, { params: { id: repoId }, signal }).catch(complain);
    for (const change of watched?.items ?? []) await look(change).catch(complain);
    await sleep(everyMs, undefined, { signal }).catch(() => {});
  }
}
