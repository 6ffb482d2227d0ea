import { existsSync } from "node:fs";
import type { Generated } from "kysely";
import type { z } from "zod";
import { type Database, openDatabase } from "../../storage/database.ts";
import { type Migrations, runStatements } from "../../storage/migrate.ts";
import { openSqliteFile } from "../../storage/sqlite-driver.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Scope } from "../broker/gateway.ts";

export interface Tables {
  orders: Scope & {
    id: Generated<number>;
    key: string;
    broker_id: string | null;
    state: string;
    record: string;
    first_seen: string;
    updated_at: string;
  };
  order_events: { id: Generated<number>; order_id: number; at: string; event: string };
  order_watches: Scope & { id: Generated<number>; since: string; until: string };
  statements: { account: string; from_date: string; to_date: string; sections: string; imported_at: string };
  statement_rows: { account: string; kind: string; key: string; row: string };
  /** Each time that proposals or opportunities were put before a person. */
  showings: { id: Generated<number>; at: string; account: string | null; tool: string; shown: string };
  /** What can be fetched or worked out again: feeds, closes, the last verdicts. */
  cache: { key: string; value: string };
}

export type DeskDatabase = Database<Tables>;

const MIGRATIONS: Migrations = {
  desk: [
    (db) =>
      runStatements(
        db,
        `create table orders (id integer primary key autoincrement, account text not null, mode text not null,
          key text not null, broker_id text, state text not null, record text not null, first_seen text not null,
          updated_at text not null, unique (account, mode, key))`,
        `create table order_events (id integer primary key autoincrement, order_id integer not null references orders,
          at text not null, event text not null)`,
        "create index order_events_by_order on order_events (order_id)",
        "create index order_events_by_time on order_events (at)",
        `create table order_watches (id integer primary key autoincrement, account text not null, mode text not null,
          since text not null, until text not null)`,
        `create table statements (account text not null, from_date text not null, to_date text not null,
          sections text not null, imported_at text not null, primary key (account, from_date, to_date, sections))`,
        `create table statement_rows (account text not null, kind text not null, key text not null, row text not null,
          primary key (account, kind, key))`,
        `create table showings (id integer primary key autoincrement, at text not null, account text,
          tool text not null, shown text not null)`,
        "create table cache (key text primary key, value text not null)",
      ),
  ],
};

/** A damaged database is refused and left as it is. */
export async function openDeskDatabase(path: string): Promise<DeskDatabase> {
  const fault = existsSync(path) ? faultIn(path) : undefined;
  if (!fault) return openDatabase({ url: path, owner: "desk", migrations: MIGRATIONS });
  const fix = "Restore it from a backup, or move it away to start with an empty order journal.";
  throw new ToolError("database_damaged", `${path} is damaged (${fault}). Nothing was changed. ${fix}`);
}

/** An entry that does not fit the schema counts as absent. */
export async function readCache<Value>(
  database: DeskDatabase,
  key: string,
  schema: z.ZodType<Value>,
): Promise<Value | undefined> {
  const row = await database.read.selectFrom("cache").select("value").where("key", "=", key).executeTakeFirst();
  try {
    return row && schema.parse(JSON.parse(row.value));
  } catch {
    return undefined;
  }
}

export async function writeCache(database: DeskDatabase, key: string, entry: unknown): Promise<void> {
  await database.write(({ db }) =>
    db
      .replaceInto("cache")
      .values({ key, value: JSON.stringify(entry) })
      .execute(),
  );
}

function faultIn(path: string): string | undefined {
  const file = openSqliteFile(path);
  try {
    const verdict = String(file.pragma("integrity_check(1)", { simple: true }));
    return verdict === "ok" ? undefined : verdict;
  } catch (error) {
    return (error as Error).message;
  } finally {
    file.close();
  }
}
