import type { Kysely } from "kysely";
import type { Pool } from "pg";
import type { Signals } from "./signals.ts";

export type Dialect = "sqlite" | "postgres";

/** What a database engine provides. */
export interface Connection<Schema> {
  dialect: Dialect;
  reader: Kysely<Schema>;
  signals: Signals;
  pool?: Pool;
  /** Anything that changes the database waits for this, so that one we refuse stays untouched. */
  prepareForWrites(): Promise<void>;
  /** One transaction, holding the lock that all writers of these tables take. */
  exclusively(work: (db: Kysely<Schema>, run: (statement: string) => Promise<unknown>) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}
