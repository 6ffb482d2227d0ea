import type { Kysely } from "kysely";
import type { Pool } from "pg";
import type { Connection, Dialect } from "./connection.ts";
import { type CommitWatcher, GroupedWriter, type Write } from "./grouped-writer.ts";
import { locate } from "./location.ts";
import { type Migrations, migrate, refuseIfNewer } from "./migrate.ts";
import type { Signals } from "./signals.ts";

export interface Database<Schema> {
  readonly dialect: Dialect;
  /** Sees committed data only. */
  readonly read: Kysely<Schema>;
  /** Resolves once the work is durable. Writes never overlap, across processes too, so a check inside one holds. */
  write<T>(work: (write: Write<Schema>) => Promise<T>): Promise<T>;
  readonly signals: Signals;
  /** PostgreSQL's pool, for libraries that bring their own queries. */
  readonly pool?: Pool;
  close(): Promise<void>;
}

export interface DatabaseOptions {
  /** `postgres://…`, `sqlite:PATH` or a plain path. */
  url: string;
  /** Whose tables these are. Programs that share a database keep separate versions and write locks. */
  owner: string;
  migrations: Migrations;
  onError?: (error: Error) => void;
  onCommit?: CommitWatcher;
}

export async function openDatabase<Schema>(options: DatabaseOptions): Promise<Database<Schema>> {
  const connection = await connect<Schema>(options);
  const writer = new GroupedWriter(connection, options.onCommit);
  const close = async (): Promise<void> => {
    await writer.drain();
    await connection.close();
  };
  try {
    await refuseIfNewer(connection.reader, connection.dialect, options.owner, options.migrations);
    await connection.prepareForWrites();
    await writer.write(({ db }) => migrate(db, connection.dialect, options.owner, options.migrations));
    connection.expectPromptAnswers?.();
  } catch (error) {
    await close();
    throw error;
  }
  const { dialect, reader, signals, pool } = connection;
  return { dialect, read: reader, write: (work) => writer.write(work), signals, pool, close };
}

/** Looks into a database without migrating it, which would not be safe beside an older program that is using it. */
export async function readDatabase<Schema, T>(
  url: string,
  owner: string,
  look: (db: Kysely<Schema>) => Promise<T>,
): Promise<T> {
  const connection = await connect<Schema>({ url, owner });
  return look(connection.reader).finally(() => connection.close());
}

async function connect<Schema>({
  url,
  owner,
  onError = () => {},
}: Omit<DatabaseOptions, "migrations">): Promise<Connection<Schema>> {
  const location = locate(url);
  if (location.dialect === "sqlite") return (await import("./sqlite.ts")).connectSqlite(location.path);
  return (await import("./postgres.ts")).connectPostgres(url, owner, onError);
}
