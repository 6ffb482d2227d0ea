import { EventEmitter } from "node:events";
import { RECONNECTED } from "../../storage/signals.ts";
import { latestRevision } from "./changes.ts";
import type { MirrorDatabase } from "./tables.ts";

const CHANGED = "seal.changed";
const POLL_MS = 500;

/** Wakes whoever follows the log. Processes that share a SQLite file cannot signal each other, so it also looks. */
export class Arrivals {
  readonly #database: MirrorDatabase;
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  readonly #undo: (() => void)[];
  readonly #closing = new AbortController();
  #seen = 0;

  constructor(database: MirrorDatabase) {
    this.#database = database;
    const poll = database.dialect === "sqlite" ? setInterval(() => void this.#look(), POLL_MS).unref() : undefined;
    const wake = (): void => void this.#listeners.emit(CHANGED);
    this.#undo = [
      database.signals.on(CHANGED, wake),
      database.signals.on(RECONNECTED, wake),
      () => clearInterval(poll),
    ];
  }

  get closed(): boolean {
    return this.#closing.signal.aborted;
  }

  announce(): void {
    this.#database.signals.send(CHANGED);
  }

  /** Returns the way to stop listening. Listeners are also called once on closing. */
  on(listener: () => void): () => void {
    this.#listeners.on(CHANGED, listener);
    return () => void this.#listeners.off(CHANGED, listener);
  }

  /** Looks now and after each change, until something is found, the time is up or the caller has gone. */
  async waitFor<T>(look: () => Promise<T>, found: (value: T) => boolean, ms: number, gone: AbortSignal): Promise<T> {
    const deadline = Date.now() + ms;
    for (;;) {
      let wake = (): void => {};
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const timer = setTimeout(wake, deadline - Date.now());
      const stopListening = this.on(wake);
      gone.addEventListener("abort", wake);
      try {
        const value = await look();
        if (found(value) || Date.now() >= deadline || this.closed || gone.aborted) return value;
        await woken;
        if (this.closed || gone.aborted) return value;
      } finally {
        clearTimeout(timer);
        stopListening();
        gone.removeEventListener("abort", wake);
      }
    }
  }

  close(): void {
    this.#closing.abort();
    for (const undo of this.#undo) undo();
    this.#listeners.emit(CHANGED);
  }

  async #look(): Promise<void> {
    if (this.#listeners.listenerCount(CHANGED) === 0) return;
    const revision = await latestRevision(this.#database.read).catch(() => this.#seen);
    if (revision !== this.#seen) this.#listeners.emit(CHANGED);
    this.#seen = revision;
  }
}
