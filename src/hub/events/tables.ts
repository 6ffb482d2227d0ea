import type { Generated } from "kysely";
import { type Migration, runStatements, serialKey } from "../../storage/migrate.ts";

export interface EventTables {
  events: {
    id: Generated<number>;
    topic: string;
    /** Account ids, separated by spaces. */
    excepted: string;
    type: string;
    data: string;
    at: string;
  };
  presence: { process_id: string; account_id: string; until: string };
  settings: { name: string; value: string };
}

export const migrations: Migration[] = [
  async (db, dialect) => {
    await db.schema
      .createTable("events")
      .addColumn("id", ...serialKey(dialect))
      .addColumn("topic", "text", (column) => column.notNull())
      .addColumn("excepted", "text", (column) => column.notNull())
      .addColumn("type", "text", (column) => column.notNull())
      .addColumn("data", "text", (column) => column.notNull())
      .addColumn("at", "text", (column) => column.notNull())
      .execute();
    await runStatements(
      db,
      "create index events_by_topic on events (topic, id)",
      `create table presence (
        process_id text not null, account_id text not null, until text not null, primary key (process_id, account_id))`,
      "create table settings (name text primary key, value text not null)",
    );
  },
];
