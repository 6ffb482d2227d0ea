import { type ColumnDefinitionBuilder, type Kysely, sql } from "kysely";
import type { Dialect } from "./connection.ts";

/** A step sees no table types, since it describes the tables as they were when it was written. */
export type Migration = (db: Kysely<unknown>, dialect: Dialect) => Promise<void>;

/** Each part's steps, oldest first. A part's version is the number of steps applied. Only ever append. */
export type Migrations = Record<string, readonly Migration[]>;

/** An ever-growing integer key: `.addColumn("id", ...serialKey(dialect))`. */
export function serialKey(
  dialect: Dialect,
): ["integer" | "bigserial", (column: ColumnDefinitionBuilder) => ColumnDefinitionBuilder] {
  if (dialect === "postgres") return ["bigserial", (column) => column.primaryKey()];
  return ["integer", (column) => column.primaryKey().autoIncrement()];
}

/** Gives the stored version of each part, unless any is beyond what this program knows. Changes nothing. */
export async function refuseIfNewer<Schema>(
  db: Kysely<Schema>,
  dialect: Dialect,
  owner: string,
  migrations: Migrations,
): Promise<Map<string, number>> {
  const table = versionTable(owner);
  const lookup =
    dialect === "postgres"
      ? sql`select 1 from pg_tables where schemaname = current_schema() and tablename = ${table}`
      : sql`select 1 from sqlite_master where name = ${table}`;
  if ((await lookup.execute(db)).rows.length === 0) return new Map();
  const { rows } = await sql<{ part: string; version: number }>`select * from ${sql.table(table)}`.execute(db);
  for (const { part, version } of rows) {
    const known = migrations[part]?.length ?? 0;
    if (version <= known) continue;
    throw new Error(
      `This database was written by a newer Canon (its ${part} tables are at version ${version}, and this one knows ` +
        `${known}). Nothing was changed. Update Canon, or restore an earlier backup.`,
    );
  }
  return new Map(rows.map(({ part, version }) => [part, version]));
}

/** Runs inside one write, so simultaneous starts migrate once and a failed step leaves nothing behind. */
export async function migrate<Schema>(
  db: Kysely<Schema>,
  dialect: Dialect,
  owner: string,
  migrations: Migrations,
): Promise<void> {
  const versions = await refuseIfNewer(db, dialect, owner, migrations);
  const table = sql.table(versionTable(owner));
  await sql`create table if not exists ${table} (part text primary key, version integer not null)`.execute(db);
  for (const [part, steps] of Object.entries(migrations)) {
    const pending = steps.slice(versions.get(part) ?? 0);
    if (pending.length === 0) continue;
    for (const step of pending) await step(db as Kysely<unknown>, dialect);
    await sql`insert into ${table} values (${part}, ${steps.length})
      on conflict (part) do update set version = excluded.version`.execute(db);
  }
}

/** Runs statements that both engines read alike. */
export async function runStatements(db: Kysely<unknown>, ...statements: string[]): Promise<void> {
  for (const statement of statements) await sql.raw(statement).execute(db);
}

function versionTable(owner: string): string {
  return `${owner}_schema_versions`;
}
