import type { Log } from "./log.ts";

/** Work that nobody waits for. It all goes through here, so that a failure is logged and shutdown and tests can wait. */
export class Background {
  readonly #log: Log;
  readonly #running = new Set<Promise<unknown>>();

  constructor(log: Log) {
    this.#log = log;
  }

  /** `failure` is what the log says if it rejects. */
  add(work: Promise<unknown>, failure: string, level: "warn" | "debug" = "warn"): void {
    const running = work
      .catch((err: unknown) => this.#log[level]({ err }, failure))
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  /** Resolves once nothing is running, what was added meanwhile included. */
  async drain(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }
}
