import { isPassing } from "./hub-error.ts";

export interface Heartbeat {
  /** Beats at once, as when the hub has just come back. */
  now(): void;
  /** Resolves once no beat is under way, so that none can follow a release. */
  stop(): Promise<void>;
}

/** Renews a lease until stopped. An unreachable hub is waited out; a refusal means that the lease is lost. */
export function startHeartbeat(options: {
  everyMs: number;
  beat(): Promise<unknown>;
  onLost(error: Error): void;
}): Heartbeat {
  let beating: Promise<unknown> | undefined;
  let stopped = false;

  function now(): void {
    if (stopped) return;
    beating ??= options
      .beat()
      .catch((error: Error) => {
        if (stopped || isPassing(error)) return;
        stopped = true;
        clearInterval(timer);
        options.onLost(error);
      })
      .finally(() => {
        beating = undefined;
      });
  }

  const timer = setInterval(now, options.everyMs);
  return {
    now,
    async stop() {
      stopped = true;
      clearInterval(timer);
      await beating;
    },
  };
}
