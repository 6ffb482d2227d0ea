import type { Kysely } from "kysely";
import { mapValues } from "../collections.ts";
import type { DeskDatabase, Tables } from "../daemon/database.ts";
import { type Ledger, SECTION_NAMES, SECTIONS, type SectionName } from "./sections.ts";
import type { Extent, Statement } from "./statement.ts";

/** All that statements have said about one account. */
export interface AccountRecord {
  extents: Extent[];
  ledger: Ledger;
}

type Row = Record<string, unknown>;

/** Merges statements in one transaction, and gives the number of rows added or changed. Nothing is ever removed. */
export function storeStatements(database: DeskDatabase, statements: Statement[], now: Date): Promise<number> {
  return database.write(async ({ db }) => {
    let changed = 0;
    for (const { account, from, to, sections, ledger } of statements) {
      await db
        .insertInto("statements")
        .values({
          account,
          from_date: from,
          to_date: to,
          sections: JSON.stringify(sections),
          imported_at: now.toISOString(),
        })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      for (const kind of SECTION_NAMES) changed += await mergeRows(db, account, kind, ledger[kind] as Row[]);
    }
    return changed;
  });
}

/** Oldest first, by where they end. */
export async function storedExtents(database: DeskDatabase): Promise<Extent[]> {
  const rows = await database.read
    .selectFrom("statements")
    .selectAll()
    .orderBy("to_date")
    .orderBy("imported_at")
    .execute();
  return rows.map(({ account, from_date, to_date, sections }) => ({
    account,
    from: from_date,
    to: to_date,
    sections: JSON.parse(sections),
  }));
}

export async function storedRecord(database: DeskDatabase, account: string): Promise<AccountRecord> {
  const rows = await database.read
    .selectFrom("statement_rows")
    .select(["kind", "row"])
    .where("account", "=", account)
    .orderBy("key")
    .execute();
  return {
    extents: (await storedExtents(database)).filter((extent) => extent.account === account),
    ledger: mapValues(SECTIONS, (_, name) =>
      rows.filter(({ kind }) => kind === name).map(({ row }) => JSON.parse(row)),
    ),
  };
}

async function mergeRows(db: Kysely<Tables>, account: string, kind: SectionName, rows: Row[]): Promise<number> {
  const stored = await db
    .selectFrom("statement_rows")
    .select(["key", "row"])
    .where((eb) => eb.and({ account, kind }))
    .execute();
  const known = new Map(stored.map(({ key, row }) => [key, row]));
  const occurrences = new Map<string, number>();
  let changed = 0;
  for (const row of rows) {
    // Two fills can be alike in every way. Statements hold whole days, so the nth of a kind is the same in each.
    const identity = SECTIONS[kind].identity.map((field) => row[field]).join("|");
    const occurrence = (occurrences.get(identity) ?? 0) + 1;
    occurrences.set(identity, occurrence);
    const key = `${identity}|${occurrence}`;
    const before = JSON.parse(known.get(key) ?? "{}") as Row;
    const merged = JSON.stringify(mapValues(row, (value, field) => value ?? before[field] ?? null));
    if (merged === known.get(key)) continue;
    await db.replaceInto("statement_rows").values({ account, kind, key, row: merged }).execute();
    changed++;
  }
  return changed;
}
