import type { Kysely } from "kysely";
import type { Connection } from "./connection.ts";

/** One write's view of its transaction. It holds up every other write, so it does no outside I/O. */
export interface Write<Schema> {
  db: Kysely<Schema>;
  /** Runs once the write is durable, and not at all if it fails. It must not throw. */
  afterCommit(effect: () => void): void;
}

interface Waiting<Schema> {
  work(write: Write<Schema>): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

export type CommitWatcher = (commit: { writes: number; seconds: number; failed: boolean }) => void;

const MAX_WRITES_PER_COMMIT = 256;

/** Lets concurrent writes share one durable commit. Each has a savepoint, so one that fails takes no other with it. */
export class GroupedWriter<Schema> {
  readonly #connection: Connection<Schema>;
  readonly #waiting: Waiting<Schema>[] = [];
  readonly #onCommit: CommitWatcher | undefined;
  #flushing: Promise<void> | undefined;

  constructor(connection: Connection<Schema>, onCommit?: CommitWatcher) {
    this.#onCommit = onCommit;
    this.#connection = connection;
  }

  write<T>(work: (write: Write<Schema>) => Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.#waiting.push({ work, resolve, reject });
      this.#flushing ??= this.#flush();
    });
  }

  async drain(): Promise<void> {
    await this.#flushing;
  }

  async #flush(): Promise<void> {
    while (this.#waiting.length > 0) {
      // A microtask would run before the next request is read, and group nothing.
      await new Promise(setImmediate);
      const group = this.#waiting.splice(0, MAX_WRITES_PER_COMMIT);
      const began = performance.now();
      const committed = await this.#commit(group);
      this.#onCommit?.({ writes: group.length, seconds: (performance.now() - began) / 1000, failed: !committed });
    }
    this.#flushing = undefined;
  }

  async #commit(group: Waiting<Schema>[]): Promise<boolean> {
    const onceDurable: (() => void)[] = [];
    try {
      await this.#connection.exclusively(async (db, run) => {
        for (const { work, resolve, reject } of group) {
          const effects: (() => void)[] = [];
          await run("savepoint one_write");
          try {
            const value = await work({ db, afterCommit: (effect) => effects.push(effect) });
            onceDurable.push(...effects, () => resolve(value));
          } catch (error) {
            // A full disk ends the whole transaction, savepoint included. That cause is the one to report.
            await run("rollback to savepoint one_write").catch(() => Promise.reject(error));
            onceDurable.push(() => reject(error));
          }
          await run("release savepoint one_write");
        }
      });
    } catch (error) {
      for (const { reject } of group) reject(error);
      return false;
    }
    for (const settle of onceDurable) settle();
    return true;
  }
}
