import type { Hub } from "../hub.ts";

export function replyTopic(machine: string, callId: string): string {
  return `host-reply ${machine} ${callId}`;
}

/** Looks until there is something, or the time is up. A signal on `topic` only saves waiting for the next look. */
export async function waitFor<T>(
  hub: Hub,
  { topic, limitMs }: { topic: string; limitMs: number },
  look: (wake: () => void) => Promise<T | undefined>,
): Promise<T | undefined> {
  const deadline = performance.now() + limitMs;
  let endPause = (): void => {};
  const wake = (): void => endPause();
  const stopListening = hub.database.signals.on(topic, wake);
  const looks = setInterval(wake, Math.min(hub.timing.sweepMs, limitMs)).unref();
  try {
    for (;;) {
      const pause = new Promise<void>((resolve) => {
        endPause = resolve;
      });
      const found = await look(wake);
      if (found !== undefined || performance.now() >= deadline) return found;
      await pause;
    }
  } finally {
    clearInterval(looks);
    stopListening();
  }
}
