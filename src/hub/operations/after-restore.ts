import { audit } from "../accounts/audit.ts";
import { accountById } from "../accounts/directory.ts";
import { cancelCards } from "../cards/cards.ts";
import { appendMessage } from "../rooms/append-message.ts";
import { messageInRoom } from "../rooms/message-view.ts";
import { now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import { abandonTask } from "../work/tasks.ts";

const UNKNOWN_OUTCOME = "The hub was restored from a backup taken before this was finished. It may already have run.";

/** What was waiting or under way when a backup was taken has probably happened since, and must not happen twice. */
export async function settleAfterRestore(write: HubWrite, takenAt: string): Promise<void> {
  const { db } = write;
  const turns = await db
    .updateTable("turns")
    .set({ state: "interrupted" })
    .where("state", "in", ["queued", "running"])
    .returningAll()
    .execute();
  for (const { id: turnId, room_id: roomId, agent_id, message_id } of turns) {
    const [author, replyTo] = [await accountById(db, agent_id), await messageInRoom(db, roomId, message_id)];
    const text = `${UNKNOWN_OUTCOME} Check, and send the message again if you still want it.`;
    await appendMessage(write, { roomId, author, kind: "notice", text, replyTo, turnId });
  }
  for (const task of await db.selectFrom("tasks").selectAll().where("state", "in", ["queued", "running"]).execute()) {
    await abandonTask(write, task, `${UNKNOWN_OUTCOME} Check, and queue it again if you still want it.`);
  }
  await db.updateTable("wakeups").set({ planned_from: now() }).where("state", "=", "active").execute();
  await cancelCards(write, {}, "The hub was restored from a backup.");
  await db.deleteFrom("one_time_codes").execute();
  await db.deleteFrom("push_queue").execute();
  // They may have been sent since, by a hub that still runs on the same file store.
  await db.deleteFrom("unsent_files").execute();
  await audit(write, { action: "hub.restored", summary: `Restored the backup of ${takenAt}` });
}
