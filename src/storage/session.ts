import type { Session, SessionKind } from "./connection.ts";
import { locate } from "./location.ts";

/** Runs `work` in one transaction, which commits if it resolves. The database is not migrated. */
export async function inSession<T>(url: string, kind: SessionKind, work: (session: Session) => Promise<T>): Promise<T> {
  const location = locate(url);
  if (location.dialect === "sqlite") return (await import("./sqlite.ts")).sqliteSession(location.path, kind, work);
  return (await import("./postgres.ts")).postgresSession(url, kind, work);
}
