import type { Session } from "../../storage/connection.ts";
import { migrateAll } from "../../storage/copy-tables.ts";
import { revokeCredentials } from "../accounts/credentials.ts";
import { readSetting } from "../events/settings.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";
import { schemas } from "./place.ts";

/** What a hub has taken away, read before a backup replaces it. */
export interface Revocations {
  environmentId: string | undefined;
  credentialIds: string[];
  removedAccountIds: Set<string>;
}

export interface RevokedSince {
  /** Devices, tokens and agents' keys that the backup has, and that stay revoked. */
  credentials: number;
  /** People and agents who were removed since, and are back. */
  removed: string[];
}

export async function readRevocations(session: Session): Promise<Revocations> {
  await migrateAll(session, schemas);
  const db = session.db as Db;
  const revoked = await db.selectFrom("revoked_credentials").select("id").execute();
  const removed = await db.selectFrom("accounts").select("id").where("removed_at", "is not", null).execute();
  return {
    environmentId: await readSetting(db, "environment_id"),
    credentialIds: revoked.map(({ id }) => id),
    removedAccountIds: new Set(removed.map(({ id }) => id)),
  };
}

/**
 * Gives `null` if the replaced hub was another one, which knew nothing of these people.
 * Accounts are not removed again: that cannot be undone, and a removal may be what the restore is for.
 */
export async function revokeAgain(write: HubWrite, known: Revocations): Promise<RevokedSince | null> {
  const { db } = write;
  if (known.environmentId !== (await readSetting(db, "environment_id"))) return null;
  const wasRevoked = new Set(known.credentialIds);
  const live = await db.selectFrom("credentials").select(["id", "account_id"]).execute();
  const revived = live.filter(({ id }) => wasRevoked.has(id));
  for (const { id, account_id } of revived) {
    // SQLite's foreign keys are off during a restore, so nothing cascades.
    await db.deleteFrom("push_subscriptions").where("credential_id", "=", id).execute();
    await revokeCredentials(write, account_id, "This device or token was revoked.", id);
  }
  // The next restore may be of a backup that has others of them.
  for (const id of wasRevoked) {
    await db
      .insertInto("revoked_credentials")
      .values({ id })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  const present = db.selectFrom("accounts").select(["id", "handle"]).where("removed_at", "is", null).orderBy("handle");
  const back = (await present.execute()).filter(({ id }) => known.removedAccountIds.has(id));
  return { credentials: revived.length, removed: back.map(({ handle }) => handle) };
}
