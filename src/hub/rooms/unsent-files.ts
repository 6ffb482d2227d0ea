import type { Hub } from "../hub.ts";
import { fromNow, now } from "../stamps.ts";
import type { Db } from "../tables.ts";

const DAY_MS = 24 * 3600_000;
const SENDABLE_MS = 7 * DAY_MS;
/** The bytes outlast their row by this much, so a backup that saw the row still finds them. */
const BACKUP_GRACE_MS = DAY_MS;

export function blobKey(id: string): string {
  return `attachments/${id}`;
}

/** Commit this before storing the bytes, so that they are collected even if the upload gets no further. */
export async function noteUnsent(db: Db, id: string): Promise<void> {
  await db
    .insertInto("unsent_files")
    .values({ id, due_at: fromNow(SENDABLE_MS), withdrawn: 0 })
    .execute();
}

export async function noteSent(db: Db, ids: string[]): Promise<void> {
  await db.deleteFrom("unsent_files").where("id", "in", ids).execute();
}

/**
 * Removes uploads that no message or board took up. It goes by this hub's own notes and never by listing the store,
 * where a hub started on the wrong database would find every file unwanted.
 */
export async function collectUnsentFiles(
  hub: Pick<Hub, "db" | "write" | "blobs">,
  stopping?: AbortSignal,
): Promise<void> {
  const due = (db: Db, withdrawn: number) =>
    db.selectFrom("unsent_files").select("id").where("withdrawn", "=", withdrawn).where("due_at", "<", now());
  await hub.write(async ({ db }) => {
    const lapsed = due(db, 0);
    await db.deleteFrom("attachments").where("id", "in", lapsed).execute();
    const withdrawn = { withdrawn: 1, due_at: fromNow(BACKUP_GRACE_MS) };
    await db.updateTable("unsent_files").set(withdrawn).where("id", "in", lapsed).execute();
  });
  for (const { id } of await due(hub.db, 1).execute()) {
    if (stopping?.aborted) return;
    await hub.blobs.delete(blobKey(id));
    await hub.write(({ db }) => db.deleteFrom("unsent_files").where("id", "=", id).execute());
  }
}
