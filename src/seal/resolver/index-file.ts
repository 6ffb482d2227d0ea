import { closeSync, openSync, rmSync } from "node:fs";
import { openSqliteFile, type SqliteFile } from "../../storage/sqlite-driver.ts";

/** Raise it whenever the tables or the words change. A file of any other version is emptied and filled again. */
const INDEX_VERSION = 2;

/** Remarks are searched apart, so that no number of them shifts the word statistics that rank everything else. */
export const TEXT_TABLES = ["content_text", "remark_text"] as const;
export type TextTable = (typeof TEXT_TABLES)[number];

const TABLES = `
  create table progress (id integer primary key, position text, evidence_version integer not null);
  insert into progress values (1, null, 0);
  create table documents (seq integer primary key, hash text not null unique, type text not null, signer text not null,
    created_at integer not null, arrived_at integer not null, target text, success integer, provider text,
    checked integer not null, repository text);
  create index documents_by_signer on documents (signer, type);
  create index documents_by_target on documents (target) where target is not null;
  create table citations (target text, source integer, stance text, primary key (target, source, stance)) without rowid;
  create index citations_by_source on citations (source);
  create table rotations (seq integer primary key, old_key text not null, new_key text not null);
  ${TEXT_TABLES.map(
    (table) => `create virtual table ${table} using fts5 (title, body, type, tokenize = 'porter ascii');
      insert into ${table} (${table}, rank) values ('secure-delete', 1), ('automerge', 16), ('crisismerge', 32);`,
  ).join("\n")}`;

/** Everything in this file comes from the arrival log, so a damaged one is simply replaced. */
export function openIndexFile(path: string): SqliteFile {
  try {
    return open(path);
  } catch (error) {
    if (!isDamage(error)) throw error;
    removeIndexFile(path);
    return open(path);
  }
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(?:CORRUPT|NOTADB)/.test((error as NodeJS.ErrnoException).code ?? "");
}

export function removeIndexFile(path: string): void {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
}

export function emptyIndex(file: SqliteFile): void {
  const tables = "select name from pragma_table_list where schema = 'main' and type = ? and name not like 'sqlite%'";
  for (const type of ["virtual", "table"]) {
    for (const name of file.prepare(tables).pluck().all(type)) file.exec(`drop table "${name}"`);
  }
  file.exec(TABLES);
  file.pragma(`user_version = ${INDEX_VERSION}`);
}

function open(path: string): SqliteFile {
  closeSync(openSync(path, "a", 0o600));
  const file = openSqliteFile(path, { timeout: 60_000 });
  enterWalMode(file);
  file.pragma("synchronous = NORMAL");
  file.pragma("secure_delete = ON");
  file.pragma("temp_store = MEMORY");
  file.pragma("wal_autocheckpoint = 8000");
  file.pragma("cache_size = -32768");
  file
    .transaction(() => file.pragma("user_version", { simple: true }) !== INDEX_VERSION && emptyIndex(file))
    .immediate();
  return file;
}

/** When two processes switch a new file at once, SQLite refuses one without waiting. */
function enterWalMode(file: SqliteFile, triesLeft = 100): void {
  try {
    file.pragma("journal_mode = WAL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "SQLITE_BUSY" || triesLeft === 0) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    enterWalMode(file, triesLeft - 1);
  }
}
