import pRetry from "p-retry";
import { isPassing } from "./hub-error.ts";

/** Repeats an idempotent call until the hub answers it, even wrongly, or refuses it for good, or `signal` gives up. */
export function untilAnswered<T>(call: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  return pRetry(call, {
    forever: true,
    retries: 6,
    minTimeout: 100,
    maxTimeout: 2_000,
    randomize: true,
    signal,
    // p-retry does not notice a signal that had aborted before it began.
    shouldRetry: (error) => isPassing(error) && error.code !== "invalid_reply" && !signal?.aborted,
  });
}

/** The same for a program's first call, which says once why it is waiting. */
export function waitForHub<T>(call: () => Promise<T>, say: (why: string) => void, signal?: AbortSignal): Promise<T> {
  return call().catch((error: unknown) => {
    if (!isPassing(error)) throw error;
    say(`${error.message} Waiting for it.`);
    return untilAnswered(call, signal);
  });
}
