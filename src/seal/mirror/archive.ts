import { isPermanent } from "../documents/payloads.ts";
import type { Envelope } from "../envelope/envelope.ts";
import { SealError } from "../seal-error.ts";
import type { Store } from "../store/store.ts";
import { knownAs } from "./arrival-log.ts";
import { type Change, changesAfter, latestRevision } from "./changes.ts";
import { storedDocument } from "./stored-document.ts";
import { inBatches, type MirrorDatabase, type Tables } from "./tables.ts";

const AT_ONCE = 16;

/** Brings the store up to the log. It is safe to repeat, and for several processes to do at once. */
export async function copyToStore(database: MirrorDatabase, store: Store, stopped: AbortSignal): Promise<void> {
  const id = followerId(store);
  const { read } = database;
  const goal = await latestRevision(read);
  const saved = await read.selectFrom("seal_followers").select("cursor").where("id", "=", id).executeTakeFirst();
  let reached = Number(saved?.cursor ?? 0);
  while (reached < goal && !stopped.aborted) {
    const changes = await changesAfter(read, reached);
    for (const batch of inBatches(changes, AT_ONCE))
      await Promise.all(batch.map((change) => copy(read, store, change)));
    reached = changes.at(-1)?.revision ?? goal;
    const cursor = String(reached);
    await database.write(({ db }) =>
      db
        .insertInto("seal_followers")
        .values({ id, cursor, failures: 0, due_at: 0 })
        .onConflict((conflict) => conflict.column("id").doUpdateSet({ cursor }))
        .execute(),
    );
  }
}

/** If the store has lost documents, or a restore has brought erased ones back, the copying goes over the log again. */
export async function recheckStore(database: MirrorDatabase, store: Store, stored: string[]): Promise<void> {
  const present = new Set(stored);
  const rows = database.read.selectFrom("seal_documents").select(["hash", "type", "state", "withheld", "revision"]);
  for (let after = 0; ; ) {
    const page = await rows.where("revision", ">", after).orderBy("revision").limit(5000).execute();
    const wrong = page.find((row) => belongsInStore(row) !== present.has(row.hash));
    if (wrong) {
      const cursor = String(wrong.revision - 1);
      await database.write(({ db }) =>
        db.updateTable("seal_followers").set({ cursor }).where("id", "=", followerId(store)).execute(),
      );
    }
    const last = page.at(-1);
    if (wrong || !last) return;
    after = last.revision;
  }
}

export async function storedHashes(store: Store): Promise<string[]> {
  const stored: string[] = [];
  for await (const hash of store.list()) stored.push(hash);
  return stored;
}

function followerId({ location }: Store): string {
  return `store ${location}`;
}

/** Hidden documents stay, since a dispute can bring them back. */
function belongsInStore({ type, state, withheld }: { type: string; state: string; withheld: number }): boolean {
  return isPermanent(type) || (state !== "erased" && withheld === 0);
}

async function copy(db: Tables, store: Store, { hash, body }: Change): Promise<void> {
  const belongs = async (): Promise<boolean> => {
    const row = await db.selectFrom("seal_documents").selectAll().where("hash", "=", hash).executeTakeFirstOrThrow();
    return belongsInStore(row);
  };
  const envelope = storedDocument({ hash, body });
  if (envelope && (await belongs())) await store.put(envelope);
  // Asked again, since another process may have erased it and cleared the store while the copy was on its way.
  if (!(await belongs())) await store.delete(hash);
}

/**
 * Hands over what the store holds and the log lacks. A store keeps no order of arrival, so authors' dates stand in.
 * A file that fails verification is reported and left where it is.
 */
export async function readFromStore(
  db: Tables,
  store: Store,
  stored: string[],
  take: (envelopes: Envelope[]) => Promise<unknown>,
  report: (error: Error) => void,
): Promise<void> {
  const fetchAll = async (hashes: string[]): Promise<Envelope[]> => {
    const skipDamaged = (error: unknown): undefined => {
      if (!(error instanceof SealError) || error.code !== "store_damaged") throw error;
      report(error);
    };
    const envelopes: (Envelope | undefined)[] = [];
    for (const batch of inBatches(hashes, AT_ONCE)) {
      envelopes.push(...(await Promise.all(batch.map((hash) => store.get(hash).catch(skipDamaged)))));
    }
    return envelopes.filter((envelope) => envelope !== undefined);
  };
  const dated: { hash: string; at: number; envelope?: Envelope }[] = [];
  for (const batch of inBatches(stored, 200)) {
    const known = await knownAs(db, batch);
    for (const envelope of await fetchAll(batch.filter((hash) => !known.has(hash)))) {
      // A rotation goes after whatever shares its millisecond. Past the first few, bodies are read again, not kept.
      const at = Date.parse(envelope.createdAt) + (envelope.type === "key-rotation" ? 0.5 : 0);
      dated.push({ hash: envelope.hash, at, envelope: dated.length < 200 ? envelope : undefined });
    }
  }
  for (const batch of inBatches(
    dated.sort((a, b) => a.at - b.at),
    200,
  )) {
    const kept = batch.flatMap(({ envelope }) => envelope ?? []);
    await take(kept.length === batch.length ? kept : await fetchAll(batch.map(({ hash }) => hash)));
  }
}
