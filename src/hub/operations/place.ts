import { existsSync } from "node:fs";
import { join } from "node:path";
import { openBlobs } from "../../storage/blobs.ts";
import type { Session } from "../../storage/connection.ts";
import { type Schemas, storedSchemas } from "../../storage/copy-tables.ts";
import { describeDatabase, locate } from "../../storage/location.ts";
import { hasPeople } from "../accounts/directory.ts";
import { databaseUrlFor, migrationsOf } from "../store.ts";
import { subjects } from "../subjects.ts";
import type { Db } from "../tables.ts";

/** Where a hub keeps everything that cannot be rebuilt. Its keys are in the database. */
export interface Place {
  databaseUrl: string;
  blobUrl: string;
}

export const schemas: Schemas = Object.assign(
  { hub: migrationsOf(subjects) },
  ...Object.values(subjects).map(({ otherSchemas }) => otherSchemas),
);

export function placeOf(options: { home: string } & Partial<Place>): Place {
  return { databaseUrl: databaseUrlFor(options), blobUrl: options.blobUrl || join(options.home, "hub", "blobs") };
}

export function isMissingFile(databaseUrl: string): boolean {
  const location = locate(databaseUrl);
  return location.dialect === "sqlite" && !existsSync(location.path);
}

export function noHubAt(databaseUrl: string): Error {
  return new Error(`There is no hub at ${describeDatabase(databaseUrl)}. Check CANON_HOME and --database-url.`);
}

export async function holdsHub(session: Session): Promise<boolean> {
  return "hub" in (await storedSchemas(session, schemas));
}

/** A hub that was started and never signed in to has nothing to lose. */
export async function holdsPeople(session: Session): Promise<boolean> {
  return (await holdsHub(session)) && hasPeople(session.db as Db);
}

/** A hub keeps its own mirror in tables of the same names, which would replace these. */
export async function refuseStandaloneMirror(session: Session, databaseUrl: string): Promise<void> {
  const owners = Object.keys(await storedSchemas(session, schemas));
  if (owners.length === 0 || owners.includes("hub")) return;
  throw new Error(`${describeDatabase(databaseUrl)} holds a Seal mirror. Give the hub a database of its own.`);
}

/** With a forgotten or mistyped address, a copy would otherwise succeed without a single file. */
export async function requireFiles(session: Session, blobUrl: string): Promise<void> {
  const named = await (session.db as Db).selectFrom("attachments").select("id").limit(1).executeTakeFirst();
  if (!named) return;
  for await (const key of openBlobs(blobUrl).list()) if (key.startsWith("attachments/")) return;
  throw new Error(
    "This hub has attachments, but none is in its file store. Give the --blob-url that the hub runs with.",
  );
}
