import { openBlobs } from "../../storage/blobs.ts";
import { continueSerialKeys, copyTables, migrateAll } from "../../storage/copy-tables.ts";
import { describeDatabase } from "../../storage/location.ts";
import { inSession } from "../../storage/session.ts";
import { restartLog } from "../events/log.ts";
import { withEvents } from "../store.ts";
import { subjects } from "../subjects.ts";
import type { Db } from "../tables.ts";
import { closeUnfinishedWork } from "./after-restore.ts";
import { type Copied, writeBackup } from "./backup.ts";
import { placeIn, verifiedManifest } from "./backup-folder.ts";
import { copyBlobs } from "./copy-blobs.ts";
import { holdsPeople, type Place, refuseStandaloneMirror, schemas } from "./place.ts";
import { type RevokedSince, readRevocations, revokeAgain } from "./revoked-since.ts";

export interface Restored extends Copied {
  takenAt: string;
  /** The backup made of the hub that this one replaced. */
  replaced: string | null;
  /** `null` when the hub was not here to tell. */
  revokedSince: RevokedSince | null;
}

/** Puts a backup in place of a stopped hub, in one transaction. A hub that has people is backed up to `aside` first. */
export async function restore(folder: string, place: Place, aside: string): Promise<Restored> {
  const { takenAt, blobs } = await verifiedManifest(folder);
  const backup = placeIn(folder);
  return inSession(place.databaseUrl, "alone", async (to) => {
    await refuseStandaloneMirror(to, place.databaseUrl);
    const replaced = (await holdsPeople(to)) ? aside : null;
    if (replaced) await writeBackup(replaced, place.blobUrl, (copy) => copy(to));
    const revocations = replaced ? await readRevocations(to) : null;
    const rows = await inSession(backup.databaseUrl, "snapshot", (from) => copyTables(from, to, schemas));
    await migrateAll(to, schemas);
    const db = to.db as Db;
    await restartLog(db);
    await continueSerialKeys(to, "events");
    const revokedSince = await withEvents({ db, afterCommit() {} }, Object.values(subjects), async (write) => {
      await closeUnfinishedWork(write, takenAt);
      return revocations && revokeAgain(write, revocations);
    });
    const keys = await copyBlobs(openBlobs(backup.blobUrl), openBlobs(place.blobUrl), Object.keys(blobs));
    return { rows, files: keys.length, takenAt, replaced, revokedSince };
  }).catch((cause: NodeJS.ErrnoException) => {
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(cause.code ?? "")) throw cause;
    const damaged = describeDatabase(place.databaseUrl);
    throw new Error(`${damaged} is damaged. Move it and its -wal file away, then restore again.`, { cause });
  });
}
