import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Kysely, SqliteDialect, type SqliteStatement } from "kysely";
import { type Connection, DatabaseInUse, type Session, type SessionKind } from "./connection.ts";
import { localSignals } from "./signals.ts";
import { openSqliteFile, type SqliteFile } from "./sqlite-driver.ts";

const MAX_CACHED_STATEMENTS = 500;
const MAX_IDLE_LOG_BYTES = 64 * 1024 * 1024;

/** The last write begun on each file. Waiting on SQLite's own lock would block the thread that has to release it. */
const lastWrites = new Map<string, Promise<unknown>>();

/** Readers get a connection of their own, so they never see a group of writes before it commits. */
export function connectSqlite<Schema>(path: string): Connection<Schema> {
  createPrivately(path);
  const realPath = realpathSync(path);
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
      writing.pragma(`journal_size_limit = ${MAX_IDLE_LOG_BYTES}`);
      // A page that many commits change is then copied into the database once for all of them.
      writing.pragma("wal_autocheckpoint = 4000");
      writing.pragma("foreign_keys = ON");
      writing.pragma("secure_delete = FAST");
      // A savepoint copies each page that it changes, and would otherwise spill the copies to a temporary file.
      writing.pragma("temp_store = MEMORY");
      flushEveryCommit(writing);
    },
    exclusively: (work) =>
      inTurn(realPath, async () => {
        await run("begin immediate");
        try {
          await work(writer, run);
          await run("commit");
        } finally {
          if (writing.inTransaction) await run("rollback");
        }
      }),
    async close() {
      reading.close();
      writing.close();
    },
  };
}

export async function sqliteSession<T>(
  path: string,
  kind: SessionKind,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  if (kind === "alone" && path !== ":memory:") createPrivately(path);
  const file = openSqliteFile(path, kind === "alone" ? { timeout: 500 } : { fileMustExist: true });
  try {
    if (kind === "alone") beginAlone(file);
    else file.exec("begin");
    const result = await work({ dialect: "sqlite", db: kyselyOver(cachedStatements(file)) });
    file.exec("commit");
    return result;
  } finally {
    file.close();
  }
}

/** Every open connection holds a shared lock on the file, so the exclusive one is had only when there is none. */
function beginAlone(file: SqliteFile): void {
  try {
    file.pragma("locking_mode = EXCLUSIVE");
    file.pragma("foreign_keys = OFF");
    flushEveryCommit(file);
    file.exec("begin exclusive");
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "SQLITE_BUSY" ? new DatabaseInUse(file.name) : error;
  }
}

function flushEveryCommit(file: SqliteFile): void {
  file.pragma("synchronous = FULL");
  file.pragma("fullfsync = ON");
}

/** A file that exists is never opened here: closing it again would drop every lock that this process holds on it. */
function createPrivately(path: string): void {
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, "", { flag: "a", mode: 0o600 });
}

function inTurn(path: string, write: () => Promise<void>): Promise<void> {
  const mine = (lastWrites.get(path) ?? Promise.resolve()).then(write, write);
  lastWrites.set(path, mine);
  return mine;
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
