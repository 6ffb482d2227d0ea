import type { Generated } from "kysely";
import type { ArtifactKind, ArtifactSummary } from "../../protocol/artifacts.ts";
import { type Migration, runStatements } from "../../storage/migrate.ts";

export interface ArtifactTables {
  artifacts: {
    position: Generated<number>;
    id: string;
    room_id: string;
    client_id: string;
    kind: ArtifactKind;
    /** The current one. */
    version: number;
    created_by: string;
    created_at: string;
  };
  /** Each holds the whole artifact, and is never changed. */
  artifact_versions: {
    artifact_id: string;
    version: number;
    client_id: string;
    author_id: string;
    at: string;
    summary: string;
    title: string;
    state: ArtifactSummary["state"];
    status: string;
    /** JSON of `ArtifactContent`. A change to its shape takes a migration. */
    content: string;
  };
}

export const migrations: Migration[] = [
  (db, dialect) =>
    runStatements(
      db,
      `create table artifacts (
        position ${dialect === "postgres" ? "bigserial" : "integer"} primary key, id text not null unique,
        room_id text not null references rooms, client_id text not null, kind text not null, version bigint not null,
        created_by text not null references accounts, created_at text not null,
        unique (room_id, created_by, client_id))`,
      `create table artifact_versions (
        artifact_id text not null references artifacts (id), version bigint not null, client_id text not null,
        author_id text not null references accounts, at text not null, summary text not null, title text not null,
        state text not null, status text not null, content text not null, primary key (artifact_id, version))`,
    ),
];
