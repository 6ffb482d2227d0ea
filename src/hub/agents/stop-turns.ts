import { cancelCards } from "../cards/cards.ts";
import { toAccount } from "../events/audience.ts";
import { appendMessage } from "../rooms/append-message.ts";
import type { Member } from "../rooms/membership.ts";
import { messageInRoom } from "../rooms/message-view.ts";
import type { HubWrite } from "../store.ts";

type Which = { room_id: string } & Partial<Record<"agent_id" | "starter_id", string>>;

/** Asks the host to stop a running turn. Its cards close here and now, so that no answer can race the stop. */
export async function requestStop(write: HubWrite, which: Which): Promise<void> {
  const running = await write.db
    .updateTable("turns")
    .set({ stop_requested: 1 })
    .where((where) => where.and({ ...which, state: "running" }))
    .returning(["id", "agent_id"])
    .execute();
  for (const { id, agent_id } of running) {
    await write.emit(toAccount(agent_id), "turn.stop", { turnId: id });
    await cancelCards(write, { turn_id: id }, "The turn was stopped.");
  }
}

/** With no turn running, Stop is meant for the one that is about to start. */
export async function stopNextTurn(write: HubWrite, agent: Member, which: Which): Promise<void> {
  const { db } = write;
  const next = await db
    .selectFrom("turns")
    .select(["id", "message_id"])
    .where((where) => where.and({ ...which, state: "queued" }))
    .orderBy("message_seq")
    .executeTakeFirst();
  if (!next) return;
  const { roomId } = agent;
  await db.updateTable("turns").set({ state: "dropped" }).where("id", "=", next.id).execute();
  const replyTo = await messageInRoom(db, roomId, next.message_id);
  await appendMessage(write, { roomId, author: agent, kind: "notice", text: "Stopped.", replyTo, turnId: next.id });
}

/** Returns how many there were. */
export async function dropTurns({ db }: HubWrite, which: Which & { state: "queued" | "running" }): Promise<number> {
  const dropped = db
    .updateTable("turns")
    .set({ state: "dropped" })
    .where((where) => where.and(which));
  return Number((await dropped.executeTakeFirst()).numUpdatedRows);
}
