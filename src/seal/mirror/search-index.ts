import { IndexDamagedError, IndexThread } from "../resolver/index-thread.ts";
import { changesAfter, holdsPosition, latestRevision } from "./changes.ts";
import { Repeatable } from "./repeatable.ts";
import type { MirrorDatabase } from "./tables.ts";

/** Keeps the index in step with the arrival log. */
export class SearchIndex {
  readonly #database: MirrorDatabase;
  readonly #thread: IndexThread;
  readonly #following = new Repeatable((stopped) => this.#follow(stopped));

  constructor(database: MirrorDatabase, path: string) {
    this.#database = database;
    this.#thread = new IndexThread(path);
  }

  catchUp(): Promise<void> {
    return this.ask(async () => {});
  }

  /** Asks once the index holds everything that was acknowledged before now, by any process. */
  async ask<T>(question: (index: IndexThread) => Promise<T>): Promise<T> {
    const attempt = (): Promise<T> => this.#following.run().then(() => question(this.#thread));
    return attempt().catch((error: unknown) =>
      error instanceof IndexDamagedError ? attempt() : Promise.reject(error),
    );
  }

  async close(): Promise<void> {
    await this.#following.stop();
    await this.#thread.close();
  }

  async #follow(stopped: AbortSignal): Promise<void> {
    const { read } = this.#database;
    const goal = await latestRevision(read);
    const position = await this.#thread.call("position");
    const sameLog = !position || (await holdsPosition(read, position));
    if (!sameLog) await this.#thread.call("reset");
    let reached = sameLog ? (position?.revision ?? 0) : 0;
    while (reached < goal && !stopped.aborted) {
      reached = await this.#thread.call("apply", reached, await changesAfter(read, reached));
    }
  }
}
