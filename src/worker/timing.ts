import { HEARTBEAT_MS, WORKER_PRESENCE_MS } from "../protocol/work-values.ts";

/** How long and how often a worker does things, unless it is started with others. */
export const TIMING = {
  /** For one task, not counting its waits for a person. */
  timeLimitMs: 30 * 60_000,
  heartbeatMs: HEARTBEAT_MS,
  presenceMs: WORKER_PRESENCE_MS,
  /** Between looks at the pull requests. */
  watchMs: 60_000,
  /** Before each new attempt, when the model's API fails in passing. */
  retryWaitsMs: [1_000, 4_000],
  /** For another worker on this machine to let go of a worktree. */
  lockWaitMs: 15_000,
  /** For the hub to take the results, once the worker is stopping. */
  shutdownGraceMs: 8_000,
  tidyMs: 3600_000,
  /** Before an unused worktree is removed. Until then a re-queue is likely, and finds its setup done. */
  idleWorktreeMs: 24 * 3600_000,
};
export type Timing = typeof TIMING;
