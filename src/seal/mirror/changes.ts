import type { Tables } from "./tables.ts";

/** A place in the log, with enough to tell whether it is still the same log. */
export interface Position {
  revision: number;
  seq: number;
  hash: string;
}

/** A document as it now stands. Followers that must also learn of removals read these. */
export interface Change extends Position {
  type: string;
  arrivedAt: number;
  served: boolean;
  /** `null` once erased. */
  body: string | null;
}

const PAGE_ROWS = 500;
const PAGE_BYTES = 2 * 1024 * 1024;

export async function latestRevision(db: Tables): Promise<number> {
  const latest = await db
    .selectFrom("seal_documents")
    .select("revision")
    .orderBy("revision", "desc")
    .limit(1)
    .execute();
  return latest[0]?.revision ?? 0;
}

/** False after a restore from backup, or against another database. */
export async function holdsPosition(db: Tables, { revision, seq, hash }: Position): Promise<boolean> {
  const row = await db
    .selectFrom("seal_documents")
    .select(["revision", "hash"])
    .where("seq", "=", seq)
    .executeTakeFirst();
  return row?.hash === hash && row.revision >= revision;
}

export async function changesAfter(db: Tables, revision: number): Promise<Change[]> {
  const following = db.selectFrom("seal_documents as d").where("revision", ">", revision).orderBy("revision");
  const sizes = await following.select("size").limit(PAGE_ROWS).execute();
  if (sizes.length === 0) return [];
  const rows = await following
    .leftJoin("seal_bodies as b", "b.seq", "d.seq")
    .select(["d.seq", "revision", "hash", "type", "arrived_at as arrivedAt", "state", "withheld", "body"])
    .limit(withinPage(sizes).length)
    .execute();
  return rows.map(({ state, withheld, ...row }) => ({ ...row, served: state === "held" && withheld === 0 }));
}

/** The leading rows that make a page of bounded size. */
export function withinPage<Row extends { size: number }>(rows: Row[]): Row[] {
  let bytes = 0;
  return rows.filter(({ size }) => {
    bytes += size;
    return bytes <= PAGE_BYTES;
  });
}
