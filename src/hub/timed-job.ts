import type { Log } from "../local/log.ts";

/**
 * Runs `job` again and again, never two at once, and returns the way to stop.
 * Every hub process runs it, so it must check again inside its write that the work is still due.
 */
export function every(milliseconds: number, log: Log, job: () => Promise<unknown>): () => Promise<void> {
  let running: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    running ??= job()
      .catch((err: unknown) => log.error({ err }, "A timed job failed, and will run again"))
      .finally(() => {
        running = undefined;
      });
  }, milliseconds);
  return async () => {
    clearInterval(timer);
    await running;
  };
}
