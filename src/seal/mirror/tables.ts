import type { Kysely } from "kysely";
import type { Database } from "../../storage/database.ts";
import { type Migrations, runStatements } from "../../storage/migrate.ts";

/** `hidden` follows a successor key's tombstone and can end. `erased` follows the signer's own, and cannot. */
export type DocumentState = "held" | "hidden" | "erased";

export interface MirrorTables {
  /** The arrival log. A row is never removed: an erased document leaves its hash and signer behind. */
  seal_documents: {
    seq: number;
    /** Drawn from the same counter as `seq`, on arrival and again whenever `state` or `withheld` changes. */
    revision: number;
    hash: string;
    type: string;
    author: string;
    signer: string;
    arrived_at: number;
    size: number;
    state: DocumentState;
    withheld: number;
  };
  seal_bodies: { seq: number; body: string };
  seal_links: { target: string; relation: string; seq: number };
  seal_tombstones: { target: string; signer: string };
  seal_rotations: { old_key: string; new_key: string; seq: number };
  seal_nonces: { id: string };
  seal_presence: { signer: string; created_at: number; expires_at: number; body: string };
  seal_webhooks: { id: string; owner: string; url: string; filter: string; secret: string };
  /** How far each webhook, peer and store has got, and when it is next due. */
  seal_followers: { id: string; cursor: string; failures: number; due_at: number };
  seal_settings: { name: string; value: string };
}

export type MirrorDatabase = Database<MirrorTables>;
export type Tables = Kysely<MirrorTables>;

export const mirrorMigrations: Migrations = {
  mirror: [
    (db, dialect) => {
      const seq = `seq ${dialect === "sqlite" ? "integer" : "bigint"} primary key`;
      return runStatements(
        db,
        `create table seal_documents (${seq}, revision bigint not null unique, hash text not null unique,
          type text not null, author text not null, signer text not null, arrived_at bigint not null,
          size integer not null, state text not null, withheld integer not null)`,
        "create index seal_documents_by_signer on seal_documents (signer, seq)",
        "create index seal_documents_by_type on seal_documents (type, seq)",
        "create index seal_documents_by_arrival on seal_documents (arrived_at, seq)",
        `create table seal_bodies (${seq}, body text not null)`,
        "create table seal_links (target text, relation text, seq bigint, primary key (target, relation, seq))",
        "create index seal_links_by_document on seal_links (seq)",
        "create table seal_tombstones (target text, signer text, primary key (target, signer))",
        "create table seal_rotations (old_key text, new_key text, seq bigint not null, primary key (old_key, new_key))",
        "create table seal_nonces (id text primary key)",
        `create table seal_presence (signer text primary key, created_at bigint not null, expires_at bigint not null,
          body text not null)`,
        `create table seal_webhooks (id text primary key, owner text not null, url text not null, filter text not null,
          secret text not null)`,
        `create table seal_followers (id text primary key, cursor text not null, failures integer not null,
          due_at bigint not null)`,
        "create table seal_settings (name text primary key, value text not null)",
      );
    },
  ],
};

/** Splits rows so that no statement passes either database's limit on parameters. */
export function inBatches<Item>(items: readonly Item[], size = 1000): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
