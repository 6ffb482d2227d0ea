import { createRequire } from "node:module";
import type BetterSqlite from "better-sqlite3";

export type SqliteFile = BetterSqlite.Database;

/** Version 13 crashes Node 20 outright, so the choice cannot be made by trying it. */
export const DRIVER: string = Number(process.versions.napi) >= 10 ? "better-sqlite3" : "better-sqlite3-v12";

export function openSqliteFile(path: string, options: BetterSqlite.Options = {}): SqliteFile {
  try {
    const Driver = createRequire(import.meta.url)(DRIVER) as typeof BetterSqlite;
    return new Driver(path, { timeout: 10_000, ...options });
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const driverMissing = code === "MODULE_NOT_FOUND" || code === "ERR_DLOPEN_FAILED" || message.includes("bindings");
    if (!driverMissing) throw new Error(`Cannot open the database ${path}: ${message}.`, { cause });
    throw new Error(
      `The SQLite driver (${DRIVER}) is not installed for Node ${process.versions.node}. ` +
        "Use Node 22 or later, or install python3, make and a C++ compiler; then install Canon again.",
      { cause },
    );
  }
}
