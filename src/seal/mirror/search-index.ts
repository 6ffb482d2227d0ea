import { Thread } from "../../local/thread.ts";
import type { IndexEngine } from "../resolver/index-engine.ts";
import { isDamage } from "../resolver/index-file.ts";
import { changesAfter, holdsPosition, latestRevision } from "./changes.ts";
import { Repeatable } from "./repeatable.ts";
import type { MirrorDatabase } from "./tables.ts";

/** Keeps the index in step with the arrival log. */
export class SearchIndex {
  readonly #database: MirrorDatabase;
  readonly #thread: Thread<IndexEngine>;
  readonly #following = new Repeatable((stopped) => this.#follow(stopped));

  constructor(database: MirrorDatabase, path: string) {
    this.#database = database;
    this.#thread = new Thread("seal-index", path);
  }

  catchUp(): Promise<void> {
    return this.ask(async () => {});
  }

  /** Asks once the index holds everything that was acknowledged before now, by any process. */
  async ask<T>(question: (index: Thread<IndexEngine>) => Promise<T>): Promise<T> {
    const attempt = (): Promise<T> => this.#following.run().then(() => question(this.#thread));
    // The thread has removed a damaged file, and catching up again rebuilds it.
    return attempt().catch((error: unknown) => (isDamage(error) ? attempt() : Promise.reject(error)));
  }

  async close(): Promise<void> {
    await this.#following.stop();
    if (this.#thread.isRunning) await this.#thread.call("close").finally(() => this.#thread.stop());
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
