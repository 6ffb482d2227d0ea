import { isDeepStrictEqual } from "node:util";
import type { Kysely } from "kysely";
import { mapValues } from "../collections.ts";
import type { DeskDatabase, Tables } from "../daemon/database.ts";
import { matchRows, mergedRow, type Row } from "./same-fact.ts";
import { type Ledger, SECTION_NAMES, SECTIONS, type SectionName } from "./sections.ts";
import type { Extent, Statement } from "./statement.ts";

/** All that statements have said about one account. */
export interface AccountRecord {
  extents: Extent[];
  ledger: Ledger;
}

/** Merges statements in one transaction, and gives the number of rows added or changed. No fact is ever removed. */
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
    .orderBy("key")
    .execute();
  const keys = new Map(stored.map(({ key, row }) => [JSON.parse(row) as Row, key]));
  const taken = new Set(keys.values());
  const identity: string[] = SECTIONS[kind].identity;
  const known = matchRows(rows, [...keys.keys()], identity);
  let changed = 0;
  for (const row of rows) {
    const before = known.get(row);
    const merged = before ? mergedRow(before, row) : row;
    if (isDeepStrictEqual(merged, before)) continue;
    const oldKey = before && keys.get(before);
    if (oldKey) {
      await db
        .deleteFrom("statement_rows")
        .where((eb) => eb.and({ account, kind, key: oldKey }))
        .execute();
      taken.delete(oldKey);
    }
    // Rows are read back in the order of their keys, so the date leads.
    const name = ["date", ...identity].map((field) => merged[field]).join("|");
    let occurrence = 1;
    while (taken.has(`${name}|${occurrence}`)) occurrence++;
    const key = `${name}|${occurrence}`;
    taken.add(key);
    await db
      .insertInto("statement_rows")
      .values({ account, kind, key, row: JSON.stringify(merged) })
      .execute();
    changed++;
  }
  return changed;
}
