import type { Generated } from "kysely";
import { type Migration, runStatements } from "../../storage/migrate.ts";

export interface PushTables {
  push_subscriptions: {
    /** Revoking the credential removes the subscription, and what was waiting for it. */
    credential_id: string;
    account_id: string;
    endpoint: string;
    p256dh: string;
    auth: string;
    accepted_at: string | null;
    error: string | null;
    error_at: string | null;
  };
  /** One notification for one device, until its push service has taken it. */
  push_queue: {
    id: Generated<number>;
    credential_id: string;
    room_id: string | null;
    /** For a message. Once the room is read this far, it is no longer news. */
    seq: number | null;
    /** For a card. Once that closes, it is no longer news. */
    card_id: string | null;
    /** JSON of `Notification`. */
    notification: string;
    attempts: Generated<number>;
    due_at: string;
    expires_at: string;
  };
  push_viewers: { account_id: string; page_id: string; room_id: string; until: string };
  /** Tasks whose end has been announced, since a finished task can be updated again. */
  push_finished_tasks: { task_id: string };
}

export const migrations: Migration[] = [
  (db, dialect) =>
    runStatements(
      db,
      `create table push_subscriptions (
        credential_id text primary key references credentials on delete cascade,
        account_id text not null references accounts, endpoint text not null, p256dh text not null,
        auth text not null, accepted_at text, error text, error_at text)`,
      "create index push_subscriptions_by_account on push_subscriptions (account_id)",
      `create table push_queue (
        id ${dialect === "postgres" ? "bigserial primary key" : "integer primary key autoincrement"},
        credential_id text not null references push_subscriptions on delete cascade, room_id text, seq bigint,
        card_id text, notification text not null, attempts integer not null default 0, due_at text not null,
        expires_at text not null)`,
      "create index push_queue_by_due on push_queue (due_at)",
      `create table push_viewers (
        account_id text not null references accounts, page_id text not null, room_id text not null,
        until text not null, primary key (account_id, page_id))`,
      "create table push_finished_tasks (task_id text primary key)",
    ),
];
