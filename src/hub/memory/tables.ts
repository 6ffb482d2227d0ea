import { type Migration, runStatements } from "../../storage/migrate.ts";

/** The documents themselves are in the mirror's own tables, in the same database. */
export interface MemoryTables {
  member_keys: {
    did: string;
    account_id: string;
    /** The credential that last bound it. The key's webhooks end when that is revoked. */
    credential_id: string;
    bound_at: string;
  };
}

export const migrations: Migration[] = [
  (db) =>
    runStatements(
      db,
      `create table member_keys (
        did text primary key, account_id text not null references accounts, credential_id text not null,
        bound_at text not null)`,
    ),
];
