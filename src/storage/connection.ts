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
  /** Called after the migrations, which may be slow. From then on, a connection that goes silent is given up. */
  expectPromptAnswers?(): void;
  /** One transaction, holding the lock that all writers of these tables take. */
  exclusively(work: (db: Kysely<Schema>, run: (statement: string) => Promise<unknown>) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

/** One transaction over a whole database, whoever owns its tables. */
export interface Session {
  dialect: Dialect;
  db: Kysely<unknown>;
}

/** A `snapshot` reads a database in use as it stood at one moment. `alone` may write, and needs everyone else gone. */
export type SessionKind = "snapshot" | "alone";

export class DatabaseInUse extends Error {
  override name = "DatabaseInUse";

  constructor(description: string) {
    super(`${description} is in use. Stop every hub that runs on it, then try again. Nothing was changed.`);
  }
}
