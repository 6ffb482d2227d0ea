import { everyPerson } from "../accounts/directory.ts";
import { toPeople } from "../events/audience.ts";
import { fromNow, newId, now } from "../stamps.ts";
import type { Store } from "../store.ts";
import type { Db } from "../tables.ts";
import type { Streams } from "./streams.ts";

const SAVED_AT_ONCE = 1_000;

/** A person is online while they have a stream open on any process. */
export class Presence {
  readonly #store: Store;
  readonly #streams: Streams;
  readonly #validMs: number;
  readonly #processId = newId("hub");
  readonly #openStreams = new Map<string, number>();
  readonly #changed = new Set<string>();
  #renewedAt = Date.now();
  #coversEveryone = false;

  constructor(store: Store, streams: Streams, validMs: number) {
    this.#validMs = validMs;
    this.#store = store;
    this.#streams = streams;
  }

  /** Returns the way to say that they left. */
  arrive(personId: string): () => void {
    this.#count(personId, 1);
    return () => this.#count(personId, -1);
  }

  /** Announcements may have been missed, so the next one covers everybody. */
  announceEveryone(): void {
    this.#coversEveryone = true;
  }

  /** Stores and announces all changes since the last call at once, so that a crowd arriving makes one event. */
  async flush(): Promise<void> {
    const sinceRenewal = Date.now() - this.#renewedAt;
    if (this.#changed.size === 0 && !this.#coversEveryone && sinceRenewal < this.#validMs / 3) return;
    // After a long silence, another process may have struck this one's people off.
    const coversEveryone = this.#coversEveryone || sinceRenewal > this.#validMs / 2;
    const changed = [...this.#changed];
    this.#changed.clear();
    this.#coversEveryone = false;
    this.#renewedAt = Date.now();
    try {
      const change = await this.#store.write(async ({ db }) =>
        this.#save(db, coversEveryone ? (await everyPerson(db)).map(({ id }) => id) : changed),
      );
      if (change.online.length + change.offline.length > 0) this.#streams.live(toPeople, "presence.changed", change);
    } catch (error) {
      this.announceEveryone();
      throw error;
    }
  }

  async #save(db: Db, changed: string[]): Promise<{ online: string[]; offline: string[] }> {
    const mine = { process_id: this.#processId, until: fromNow(this.#validMs) };
    await db.updateTable("presence").set(mine).where("process_id", "=", mine.process_id).execute();
    const lapsed = await db.deleteFrom("presence").where("until", "<", now()).returning("account_id").execute();
    for (let from = 0; from < changed.length; from += SAVED_AT_ONCE) {
      const ids = changed.slice(from, from + SAVED_AT_ONCE);
      await db
        .deleteFrom("presence")
        .where("process_id", "=", mine.process_id)
        .where("account_id", "in", ids)
        .execute();
      const here = ids.filter((id) => this.#openStreams.has(id)).map((account_id) => ({ ...mine, account_id }));
      if (here.length > 0) await db.insertInto("presence").values(here).execute();
    }
    const online = await whoIsOnline(db);
    const affected = [...changed, ...lapsed.map(({ account_id }) => account_id)];
    return { online: affected.filter((id) => online.has(id)), offline: affected.filter((id) => !online.has(id)) };
  }

  #count(personId: string, change: number): void {
    const before = this.#openStreams.get(personId) ?? 0;
    if (before + change === 0) this.#openStreams.delete(personId);
    else this.#openStreams.set(personId, before + change);
    if (before === 0 || before + change === 0) this.#changed.add(personId);
  }
}

export async function whoIsOnline(db: Db): Promise<Set<string>> {
  const rows = await db.selectFrom("presence").select("account_id").where("until", ">=", now()).execute();
  return new Set(rows.map(({ account_id }) => account_id));
}
