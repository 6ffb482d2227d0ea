import type { Charge } from "../../protocol/spending.ts";
import { type Migration, runStatements } from "../../storage/migrate.ts";

export interface SpendingTables {
  charges: {
    /** An agent, or the person whose worker ran the task. */
    spender_id: string;
    client_id: string;
    /** The person whose Claude account was used. */
    payer_id: string;
    starter_id: string;
    kind: Charge["kind"];
    work_id: string;
    room_id: string | null;
    usd: number;
    at: string;
  };
  daily_limits: {
    spender_id: string;
    name: string;
    total_usd: number | null;
    per_person_usd: number | null;
    time_zone: string | null;
  };
}

export const migrations: Migration[] = [
  (db) =>
    runStatements(
      db,
      `create table charges (
        spender_id text not null references accounts, client_id text not null,
        payer_id text not null references accounts, starter_id text not null references accounts, kind text not null,
        work_id text not null, room_id text, usd double precision not null, at text not null,
        primary key (spender_id, client_id))`,
      "create index charges_by_time on charges (at)",
      `create table daily_limits (
        spender_id text not null references accounts, name text not null, total_usd double precision,
        per_person_usd double precision, primary key (spender_id, name))`,
    ),
  (db) => runStatements(db, "alter table daily_limits add column time_zone text"),
];
