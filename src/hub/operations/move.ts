import { openBlobs } from "../../storage/blobs.ts";
import type { Session } from "../../storage/connection.ts";
import { continueSerialKeys, copyTables } from "../../storage/copy-tables.ts";
import { describeDatabase } from "../../storage/location.ts";
import { inSession } from "../../storage/session.ts";
import { keepLogPosition } from "../events/log.ts";
import type { Db } from "../tables.ts";
import type { Copied } from "./backup.ts";
import { copyBlobs } from "./copy-blobs.ts";
import {
  holdsHub,
  holdsPeople,
  isMissingFile,
  noHubAt,
  type Place,
  refuseStandaloneMirror,
  requireFiles,
  schemas,
} from "./place.ts";

/** Copies a stopped hub whole. Clients carry on from their cursors, and the original is left as it was. */
export function moveHub(from: Place, to: Place): Promise<Copied> {
  if (isMissingFile(from.databaseUrl)) throw noHubAt(from.databaseUrl);
  if (from.databaseUrl === to.databaseUrl) throw new Error("The hub is in that database already.");

  async function copy(source: Session, target: Session): Promise<Copied> {
    if (await holdsPeople(target)) {
      throw new Error(`${describeDatabase(to.databaseUrl)} already holds a hub with people. Give an empty database.`);
    }
    await refuseStandaloneMirror(target, to.databaseUrl);
    if (from.blobUrl !== to.blobUrl) await requireFiles(source, from.blobUrl);
    const rows = await copyTables(source, target, schemas);
    await keepLogPosition(target.db as Db);
    await continueSerialKeys(target, "events");
    const keys = from.blobUrl === to.blobUrl ? [] : await copyBlobs(openBlobs(from.blobUrl), openBlobs(to.blobUrl));
    return { rows, files: keys.length };
  }

  return inSession(from.databaseUrl, "alone", async (source) => {
    if (!(await holdsHub(source))) throw noHubAt(from.databaseUrl);
    return inSession(to.databaseUrl, "alone", (target) => copy(source, target));
  });
}
