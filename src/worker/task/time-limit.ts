/** A countdown that stands still while the task waits for a person. */
export class TimeLimit {
  readonly #onReached: () => void;
  #leftMs: number;
  #runningSince = 0;
  #waits = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(milliseconds: number, onReached: () => void) {
    this.#leftMs = milliseconds;
    this.#onReached = onReached;
    this.#run();
  }

  async notCounting<T>(wait: () => Promise<T>): Promise<T> {
    if (this.#waits++ === 0) this.#halt();
    try {
      return await wait();
    } finally {
      if (--this.#waits === 0) this.#run();
    }
  }

  /** For good. */
  stop(): void {
    if (this.#waits++ === 0) this.#halt();
  }

  #run(): void {
    this.#runningSince = Date.now();
    this.#timer = setTimeout(this.#onReached, this.#leftMs);
  }

  #halt(): void {
    clearTimeout(this.#timer);
    this.#leftMs -= Date.now() - this.#runningSince;
  }
}
