import { sql } from "kysely";
import { isOfType, isPermanent } from "../documents/payloads.ts";
import type { Envelope } from "../envelope/envelope.ts";
import { Succession } from "../identity/succession.ts";
import type { DocumentState, MirrorDatabase, MirrorTables, Tables } from "./tables.ts";

/** Depends on which tombstones and rotations exist and never on their order, so mirrors that hold the same ones agree. */
export function stateGiven(tombstoneSigners: string[], signer: string, succession: Succession): DocumentState {
  if (tombstoneSigners.includes(signer)) return "erased";
  return tombstoneSigners.some((other) => succession.inherits(other, signer)) ? "hidden" : "held";
}

/** Settles every document whose state these arrivals could change, and gives those that did. */
export async function applyTombstones(db: Tables, arrived: Envelope[]): Promise<Map<string, DocumentState>> {
  const hashes = arrived.map((envelope) => (isOfType(envelope, "tombstone") ? envelope.payload.target : envelope.hash));
  const targeted = db
    .selectFrom("seal_tombstones as t")
    .innerJoin("seal_documents as d", "d.hash", "t.target")
    .select(["d.hash", "d.type", "d.signer", "d.state", "t.signer as deleter"])
    .where("d.state", "<>", "erased");
  const rows = await targeted.where("t.target", "in", hashes).execute();
  if (arrived.some(({ type }) => type === "key-rotation")) {
    rows.push(...(await targeted.where("t.signer", "in", db.selectFrom("seal_rotations").select("new_key")).execute()));
  }
  const succession = rows.some(({ signer, deleter }) => signer !== deleter)
    ? await readSuccession(db)
    : new Succession([]);
  const changed = new Map<string, DocumentState>();
  for (const { hash, type, signer, state: before } of new Map(rows.map((row) => [row.hash, row])).values()) {
    const deleters = rows.filter((row) => row.hash === hash).map(({ deleter }) => deleter);
    const state = isPermanent(type) ? "held" : stateGiven(deleters, signer, succession);
    if (state === before) continue;
    changed.set(hash, state);
    await (state === "erased" ? erase(db, hash) : revise(db, hash, { state }));
  }
  return changed;
}

export async function readSuccession(db: Tables): Promise<Succession> {
  return new Succession(
    await db.selectFrom("seal_rotations").select(["old_key as oldKey", "new_key as newKey"]).execute(),
  );
}

/** Says whether there is such a document. */
export async function revise(
  db: Tables,
  hash: string,
  change: Partial<Pick<MirrorTables["seal_documents"], "state" | "withheld">>,
): Promise<boolean> {
  const revision = sql<number>`(select max(revision) + 1 from seal_documents)`;
  const updated = await db
    .updateTable("seal_documents")
    .set({ ...change, revision })
    .where("hash", "=", hash)
    .executeTakeFirst();
  return updated.numUpdatedRows > 0;
}

/** SQLite's log keeps old pages until it is emptied. A reader elsewhere can prevent that, and is not waited for. */
export async function emptyWriteAheadLog({ dialect, read }: MirrorDatabase): Promise<void> {
  if (dialect !== "sqlite") return;
  // Between turns of the event loop, this process has no transaction open.
  await new Promise(setImmediate);
  const { rows } = await sql<{ timeout: number }>`pragma busy_timeout`.execute(read);
  await sql`pragma busy_timeout = 100`.execute(read);
  await sql`pragma wal_checkpoint(truncate)`
    .execute(read)
    .finally(() => sql`pragma busy_timeout = ${sql.lit(rows[0]?.timeout ?? 0)}`.execute(read));
}

export async function erase(db: Tables, hash: string): Promise<void> {
  const seq = db.selectFrom("seal_documents").select("seq").where("hash", "=", hash);
  await revise(db, hash, { state: "erased" });
  await db.deleteFrom("seal_bodies").where("seq", "=", seq).execute();
  await db.deleteFrom("seal_links").where("seq", "=", seq).execute();
}
