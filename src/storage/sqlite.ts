import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { Kysely, SqliteDialect, type SqliteStatement } from "kysely";
import type { Connection } from "./connection.ts";
import { localSignals } from "./signals.ts";
import { openSqliteFile, type SqliteFile } from "./sqlite-driver.ts";

const MAX_CACHED_STATEMENTS = 500;

/** Readers get a connection of their own, so they never see a group of writes before it commits. */
export function connectSqlite<Schema>(path: string): Connection<Schema> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  closeSync(openSync(path, "a", 0o600));
  const writing = openSqliteFile(path);
  const reading = openSqliteFile(path);
  const prepare = cachedStatements(writing);
  const writer = kyselyOver<Schema>(prepare);
  const run = async (statement: string): Promise<unknown> => prepare(statement).run([]);
  return {
    dialect: "sqlite",
    reader: kyselyOver<Schema>(cachedStatements(reading)),
    signals: localSignals(),
    async prepareForWrites() {
      writing.pragma("journal_mode = WAL");
      writing.pragma("synchronous = FULL");
      writing.pragma("fullfsync = ON");
      writing.pragma("foreign_keys = ON");
      writing.pragma("secure_delete = FAST");
    },
    async exclusively(work) {
      await run("begin immediate");
      try {
        await work(writer, run);
        await run("commit");
      } finally {
        if (writing.inTransaction) await run("rollback");
      }
    },
    async close() {
      reading.close();
      writing.close();
    },
  };
}

function kyselyOver<Schema>(prepare: (sql: string) => SqliteStatement): Kysely<Schema> {
  return new Kysely<Schema>({ dialect: new SqliteDialect({ database: { prepare, close() {} } }) });
}

function cachedStatements(file: SqliteFile): (sql: string) => SqliteStatement {
  const statements = new Map<string, SqliteStatement>();
  return (sql) => {
    if (statements.size >= MAX_CACHED_STATEMENTS) statements.clear();
    const statement = statements.get(sql) ?? file.prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
}
