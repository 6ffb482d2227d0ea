import { sql } from "kysely";
import { linksOf } from "../documents/links.ts";
import { isOfType } from "../documents/payloads.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import { nodePrimitives } from "../envelope/node-primitives.ts";
import type { Examined } from "../envelope/sealing.ts";
import { applyTombstones } from "./deletion.ts";
import { inBatches, type Tables } from "./tables.ts";

export type Arrival = "stored" | "held" | "replayed" | "deleted" | "withheld";

/** What the log already says of each of these hashes. */
export async function knownAs(db: Tables, hashes: string[]): Promise<Map<string, Arrival>> {
  if (hashes.length === 0) return new Map();
  const rows = await db
    .selectFrom("seal_documents")
    .select(["hash", "state", "withheld"])
    .where("hash", "in", hashes)
    .execute();
  const known = ({ state, withheld }: (typeof rows)[number]): Arrival => {
    if (state !== "held") return "deleted";
    return withheld ? "withheld" : "held";
  };
  return new Map(rows.map((row) => [row.hash, known(row)]));
}

/** Appends verified documents, within a write. `erased` says whether any body left the database. */
export async function append(db: Tables, documents: Examined[]): Promise<{ arrivals: Arrival[]; erased: boolean }> {
  const known = await knownAs(
    db,
    documents.map(({ envelope }) => envelope.hash),
  );
  const arrivals: Arrival[] = [];
  const fresh: Examined[] = [];
  for (const document of documents) {
    const { envelope } = document;
    const arrival = known.get(envelope.hash) ?? ((await isReplay(db, envelope)) ? "replayed" : "stored");
    arrivals.push(arrival);
    if (arrival !== "stored") continue;
    known.set(envelope.hash, "held");
    fresh.push(document);
  }
  if (fresh.length === 0) return { arrivals, erased: false };

  await insert(db, fresh);
  const changed = await applyTombstones(
    db,
    fresh.map(({ envelope }) => envelope),
  );
  const isGone = (at: number): boolean => (changed.get(documents[at]?.envelope.hash ?? "") ?? "held") !== "held";
  return {
    arrivals: arrivals.map((arrival, at) => (isGone(at) ? "deleted" : arrival)),
    erased: [...changed.values()].includes("erased"),
  };
}

/** False if this key has used the nonce before. Nonces are kept for ever. */
export async function claimNonce(db: Tables, signer: string, nonce: string): Promise<boolean> {
  const claimed = await db
    .insertInto("seal_nonces")
    .values({ id: nodePrimitives.sha256Hex(`${signer}\n${nonce}`) })
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .execute();
  return claimed.length > 0;
}

async function isReplay(db: Tables, envelope: Envelope): Promise<boolean> {
  return isOfType(envelope, "invocation") && !(await claimNonce(db, signerOf(envelope), envelope.payload.nonce));
}

async function insert(db: Tables, documents: Examined[]): Promise<void> {
  const { revision, arrivedAt } = await db
    .selectNoFrom([
      sql<number | null>`(select max(revision) from seal_documents)`.as("revision"),
      sql<number | null>`(select max(arrived_at) from seal_documents)`.as("arrivedAt"),
    ])
    .executeTakeFirstOrThrow();
  // Arrival times never run backwards, even if the clock does, so a time names a place in the log.
  const arrived_at = Math.max(Date.now(), arrivedAt ?? 0);
  const numbered = documents.map((document, at) => ({ ...document, seq: (revision ?? 0) + at + 1 }));
  const rows = numbered.map(({ seq, envelope, canonical }) => {
    const { hash, type, author } = envelope;
    const size = Buffer.byteLength(canonical);
    return {
      seq,
      revision: seq,
      hash,
      type,
      author,
      signer: signerOf(envelope),
      arrived_at,
      size,
      state: "held" as const,
      withheld: 0,
    };
  });
  await db.insertInto("seal_documents").values(rows).execute();
  await db
    .insertInto("seal_bodies")
    .values(numbered.map(({ seq, canonical }) => ({ seq, body: canonical })))
    .execute();

  const links = numbered.flatMap(({ seq, envelope }) =>
    linksOf(envelope, nodePrimitives).map((link) => ({ ...link, seq })),
  );
  const tombstones = numbered.flatMap(({ envelope }) =>
    isOfType(envelope, "tombstone") ? { target: envelope.payload.target, signer: signerOf(envelope) } : [],
  );
  const rotations = numbered.flatMap(({ seq, envelope }) =>
    isOfType(envelope, "key-rotation") ? { old_key: signerOf(envelope), new_key: envelope.payload.newDid, seq } : [],
  );
  for (const [table, all] of [
    ["seal_links", links],
    ["seal_tombstones", tombstones],
    ["seal_rotations", rotations],
  ] as const) {
    for (const batch of inBatches<(typeof all)[number]>(all)) {
      await db
        .insertInto(table)
        .values(batch)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  }
}
