import { PING_MS } from "../protocol/events.ts";
import { HOST_LEASE_MS } from "../protocol/host.ts";
import { VIEWING_RENEW_MS } from "../protocol/push.ts";
import { TASK_LEASE_MS, WORKER_PRESENCE_MS } from "../protocol/work-values.ts";

/** How long the hub waits for each thing, in milliseconds. `startHub` takes others in `timing`. */
export const DEFAULT_TIMING = {
  hostLeaseMs: HOST_LEASE_MS,
  /** What is left of that once the host's stream has closed. */
  hostReconnectMs: 2_000,
  taskLeaseMs: TASK_LEASE_MS,
  workerSilenceMs: 3 * WORKER_PRESENCE_MS,
  /** For a host's answer to a request that only reads, and to one that writes. */
  hostReadMs: 15_000,
  hostWriteMs: 120_000,
  /** Between looks for lapsed leases, expired cards, due wakeups, and events that no signal announced. */
  sweepMs: 1_000,
  pruneMs: 60_000,
  housekeepingMs: 3600_000,
  /** More often than clients need, so that the app can soon tell when its connection hangs. */
  pingMs: PING_MS / 2,
  presenceFlushMs: 500,
  /** The people of a process that died count as online for this long. */
  presenceValidMs: 60_000,
  pushSweepMs: 250,
  /** Well over one attempt's time limit. If the process dies meanwhile, another takes the notification up after this. */
  pushClaimMs: 60_000,
  pushFirstRetryMs: 2_000,
  pushLongestRetryMs: 15 * 60_000,
  /** A page that said it shows a room is believed for this long. */
  viewingMs: VIEWING_RENEW_MS * 2.5,
  accessRequestMs: 10 * 60_000,
};

export type Timing = Record<keyof typeof DEFAULT_TIMING, number>;
