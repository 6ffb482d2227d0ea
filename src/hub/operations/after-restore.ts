import { audit } from "../accounts/audit.ts";
import { changeTurns, noteOnTurns } from "../agents/turns.ts";
import { cancelCards } from "../cards/cards.ts";
import { interruptWrites } from "../host-calls/writes.ts";
import { now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import { abandonTask } from "../work/tasks.ts";

const UNKNOWN_OUTCOME = "The hub was restored from a backup taken before this was finished. It may already have run.";

/** What was waiting or under way when a backup was taken has probably happened since, and must not happen twice. */
export async function closeUnfinishedWork(write: HubWrite, takenAt: string): Promise<void> {
  const { db } = write;
  const turns = await changeTurns(write, { state: ["queued", "running"] }, { state: "interrupted" });
  await noteOnTurns(write, turns, `${UNKNOWN_OUTCOME} Check, and send the message again if you still want it.`);
  for (const task of await db.selectFrom("tasks").selectAll().where("state", "in", ["queued", "running"]).execute()) {
    await abandonTask(write, task, `${UNKNOWN_OUTCOME} Check, and queue it again if you still want it.`);
  }
  await db.updateTable("wakeups").set({ planned_from: now() }).where("state", "=", "active").execute();
  await interruptWrites(write, {}, UNKNOWN_OUTCOME);
  await cancelCards(write, {}, "The hub was restored from a backup.");
  await db.deleteFrom("one_time_codes").execute();
  await db.deleteFrom("push_queue").execute();
  // They may have been sent since, by a hub that still runs on the same file store.
  await db.deleteFrom("unsent_files").execute();
  await audit(write, { action: "hub.restored", summary: `Restored the backup of ${takenAt}` });
}
