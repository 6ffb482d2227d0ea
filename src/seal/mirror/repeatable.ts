/** Work that never overlaps itself. Everyone who asks during a run shares the next one. */
export class Repeatable {
  readonly #work: (stopped: AbortSignal) => Promise<void>;
  readonly #stopped = new AbortController();
  #settled: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(work: (stopped: AbortSignal) => Promise<void>) {
    this.#work = work;
  }

  /** Settles with a run that began after this call. */
  run(): Promise<void> {
    this.#next ??= this.#settled.then(() => {
      this.#next = undefined;
      return this.#stopped.signal.aborted ? undefined : this.#work(this.#stopped.signal);
    });
    this.#settled = this.#next.catch(() => {});
    return this.#next;
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await this.#settled;
  }
}
