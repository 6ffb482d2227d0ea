import { statSync } from "node:fs";
import { chmod, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { makeFolder } from "../../local/home.ts";
import { isInside, resolvedPath } from "../../local/paths.ts";
import { openBlobs } from "../../storage/blobs.ts";
import type { Session } from "../../storage/connection.ts";
import { copyTables } from "../../storage/copy-tables.ts";
import { inSession } from "../../storage/session.ts";
import { blobKey } from "../rooms/unsent-files.ts";
import { now } from "../stamps.ts";
import type { Db } from "../tables.ts";
import { placeIn, writeManifest } from "./backup-folder.ts";
import { copyBlobs } from "./copy-blobs.ts";
import { holdsHub, isMissingFile, noHubAt, type Place, requireFiles, schemas } from "./place.ts";

export interface Copied {
  rows: number;
  files: number;
}

export interface BackedUp extends Copied {
  /** The ids of attachments that the database names and the file store lacks. */
  missing: string[];
}

/** Copies a hub, running or not, as it stands at one moment. The hub itself is only read. */
export function backUp({ databaseUrl, blobUrl }: Place, folder: string): Promise<BackedUp> {
  if (isMissingFile(databaseUrl)) throw noHubAt(databaseUrl);
  if (statSync(folder, { throwIfNoEntry: false })?.isFile()) throw new Error(`${folder} is a file. Give a folder.`);
  if (isInside(resolvedPath(blobUrl, "."), resolvedPath(folder, "."))) {
    throw new Error(`${folder} is inside the hub's file store, which it would copy. Give a folder outside it.`);
  }
  return writeBackup(folder, blobUrl, (copy) =>
    inSession(databaseUrl, "snapshot", async (from) => {
      if (!(await holdsHub(from))) throw noHubAt(databaseUrl);
      await requireFiles(from, blobUrl);
      return copy(from);
    }),
  );
}

/** `withDatabase` lends the database for as long as its copy takes. A backup that fails leaves an empty folder. */
export async function writeBackup(
  folder: string,
  blobUrl: string,
  withDatabase: (copy: (from: Session) => Promise<number>) => Promise<number>,
): Promise<BackedUp> {
  makeFolder(folder);
  const contents = async (): Promise<string[]> => (await readdir(folder)).filter((name) => name !== "lost+found");
  if ((await contents()).length > 0) throw new Error(`${folder} is not empty. Give each backup a folder of its own.`);
  await chmod(folder, 0o700);
  const backup = placeIn(folder);
  const takenAt = now();
  try {
    let named: { id: string }[] = [];
    const rows = await withDatabase(async (from) => {
      named = await (from.db as Db).selectFrom("attachments").select("id").execute();
      return inSession(backup.databaseUrl, "alone", (to) => copyTables(from, to, schemas));
    });
    // A blob is stored before the row that names it, so listing them second finds every one that those rows name.
    const keys = await copyBlobs(openBlobs(blobUrl), openBlobs(backup.blobUrl));
    await writeManifest(folder, takenAt, keys);
    const copied = new Set(keys);
    return { rows, files: keys.length, missing: named.map(({ id }) => id).filter((id) => !copied.has(blobKey(id))) };
  } catch (error) {
    for (const name of await contents()) await rm(join(folder, name), { recursive: true, force: true });
    throw error;
  }
}
