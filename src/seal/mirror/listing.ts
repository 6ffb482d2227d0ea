import { type SelectQueryBuilder, sql } from "kysely";
import { REFERENCE_RELATIONS } from "../documents/links.ts";
import type { IndexItem, Page } from "../fetch/wire.ts";
import { withinPage } from "./changes.ts";
import { storedDocument } from "./stored-document.ts";
import type { MirrorTables, Tables } from "./tables.ts";

export interface Selection {
  /** A cursor. One that this log did not issue reads as the start, so a follower of a restored mirror misses nothing. */
  after?: string;
  since?: number;
  types?: string[];
  signers?: string[];
  /** The `author` field itself. It narrows `signers` to what they signed under a domain's name. */
  author?: string;
  hashes?: string[];
  replyTo?: string[];
  to?: string[];
  /** Addressed to any of these DIDs, or naming one. */
  mentions?: string[];
  references?: string;
  defines?: string;
  digest?: string;
  newestFirst?: boolean;
  /** Checks each signature, and not only each hash. */
  verify?: boolean;
  limit: number;
}

type Documents = SelectQueryBuilder<MirrorTables & { d: MirrorTables["seal_documents"] }, "d", object>;

/** The documents that the mirror serves, in order of arrival. A page is empty only if nothing whole is left. */
export async function list(db: Tables, selection: Selection): Promise<Page> {
  let page = await onePage(db, selection);
  while (page.items.length === 0 && page.next) {
    const following = await onePage(db, { ...selection, after: page.next });
    page = { ...following, damaged: [...(page.damaged ?? []), ...(following.damaged ?? [])] };
  }
  return page;
}

async function onePage(db: Tables, selection: Selection): Promise<Page> {
  const { after, newestFirst, verify, limit } = selection;
  let query = narrowed(db, selection);
  const from = after && (await seqAt(db, after));
  if (from) query = query.where("seq", newestFirst ? "<" : ">", from);
  const order = newestFirst ? "desc" : "asc";
  const found = await query
    .select(["seq", "hash", "size"])
    .orderBy("seq", order)
    .limit(limit + 1)
    .execute();
  const page = withinPage(found.slice(0, limit));
  const last = page.at(-1);
  if (!last) return { items: [], next: null };
  const retiredEarlier = sql<unknown>`exists (select 1 from seal_rotations r where r.old_key = d.signer and r.seq < d.seq)`;
  const rows = await db
    .selectFrom("seal_documents as d")
    .leftJoin("seal_bodies as b", "b.seq", "d.seq")
    .where("state", "=", "held")
    .select(["d.seq", "hash", "arrived_at", "body", retiredEarlier.as("retired")])
    .where(
      "d.seq",
      "in",
      page.map(({ seq }) => seq),
    )
    .orderBy("d.seq", order)
    .execute();
  const damaged: string[] = [];
  const items = rows.flatMap((row): IndexItem | [] => {
    const envelope = storedDocument(row, verify);
    if (!envelope) {
      damaged.push(row.hash);
      return [];
    }
    const { hash, type, author, createdAt } = envelope;
    const unendorsed = (Boolean(row.retired) && type !== "key-rotation") || undefined;
    const arrivedAt = new Date(row.arrived_at).toISOString();
    return { hash, type, author, createdAt, arrivedAt, cursor: cursorFor(row), unendorsed, envelope };
  });
  return {
    items,
    next: found.length > page.length ? cursorFor(last) : null,
    damaged: damaged[0] ? damaged : undefined,
  };
}

/** Every one of them, however many pages that takes. */
export async function listAll(
  db: Tables,
  selection: Omit<Selection, "limit">,
  most: number,
  onDamaged?: (hashes: string[]) => void,
): Promise<IndexItem[]> {
  const items: IndexItem[] = [];
  let { after } = selection;
  do {
    const page = await list(db, { ...selection, after, limit: most - items.length });
    items.push(...page.items);
    if (page.damaged) onDamaged?.(page.damaged);
    after = page.next ?? undefined;
  } while (after && items.length < most);
  return items;
}

export function servedRow(db: Tables, hash: string): Promise<{ hash: string; body: string | null } | undefined> {
  const rows = served(db).leftJoin("seal_bodies as b", "b.seq", "d.seq").select(["hash", "body"]);
  return rows.where("hash", "=", hash).executeTakeFirst();
}

/** What the log keeps of a document, whether or not it is served. */
export function entryFor(db: Tables, hash: string): Promise<{ type: string; signer: string } | undefined> {
  return db.selectFrom("seal_documents").select(["type", "signer"]).where("hash", "=", hash).executeTakeFirst();
}

export async function listWithheld(
  db: Tables,
): Promise<{ hash: string; type: string; signer: string; arrivedAt: string }[]> {
  const rows = await db
    .selectFrom("seal_documents")
    .select(["hash", "type", "signer", "arrived_at"])
    .where("withheld", "=", 1)
    .where("state", "<>", "erased")
    .orderBy("revision", "desc")
    .execute();
  return rows.map(({ arrived_at, ...row }) => ({ ...row, arrivedAt: new Date(arrived_at).toISOString() }));
}

export async function countServed(db: Tables): Promise<number> {
  return (await served(db).select(sql<number>`count(*)`.as("count")).executeTakeFirstOrThrow()).count;
}

export async function latestCursor(db: Tables): Promise<string> {
  const last = await db.selectFrom("seal_documents").select(["seq", "hash"]).orderBy("seq", "desc").limit(1).execute();
  return last[0] ? cursorFor(last[0]) : "0";
}

function served(db: Tables): Documents {
  return db.selectFrom("seal_documents as d").where("state", "=", "held").where("withheld", "=", 0);
}

function narrowed(db: Tables, selection: Selection): Documents {
  const { since, types, signers, author, hashes, replyTo, to, mentions, references, defines, digest } = selection;
  // PostgreSQL has no empty list.
  const anyOf = (values: readonly string[]): string[] => (values.length > 0 ? [...values] : [""]);
  let query = served(db);
  if (types) query = query.where("type", "in", anyOf(types));
  if (signers) query = query.where("signer", "in", anyOf(signers));
  if (author) query = query.where("author", "=", author);
  if (hashes) query = query.where("hash", "in", anyOf(hashes));
  if (since !== undefined) {
    const first = db.selectFrom("seal_documents").select("seq").where("arrived_at", ">=", since);
    query = query.where("seq", ">=", first.orderBy("arrived_at").orderBy("seq").limit(1));
  }
  const links = [
    [replyTo, ["replies-to"]],
    [to, ["to"]],
    [mentions, ["to", "mentions"]],
    [references, REFERENCE_RELATIONS],
    [defines, ["defines"]],
    [digest, ["digest"]],
  ] as const;
  for (const [targets, relations] of links) {
    if (targets === undefined) continue;
    const linked = db.selectFrom("seal_links").select("seq").where("relation", "in", relations);
    query = query.where("seq", "in", linked.where("target", "in", anyOf([targets].flat())));
  }
  return query;
}

function cursorFor({ seq, hash }: { seq: number; hash: string }): string {
  return `${seq}-${hash.slice(-8)}`;
}

async function seqAt(db: Tables, cursor: string): Promise<number> {
  const seq = Number.parseInt(cursor, 10);
  if (!cursor.includes("-")) return seq;
  const row = await db.selectFrom("seal_documents").select(["seq", "hash"]).where("seq", "=", seq).executeTakeFirst();
  return row && cursorFor(row) === cursor ? seq : 0;
}
