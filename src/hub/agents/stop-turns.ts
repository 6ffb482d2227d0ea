import { cancelCards } from "../cards/cards.ts";
import { toAccount } from "../events/audience.ts";
import type { HubWrite } from "../store.ts";
import { hostOf } from "./sessions.ts";
import { changeTurns, noteOnTurns, type TurnRow, type WhichTurns } from "./turns.ts";

/** Asks the host to stop a running turn. Its cards close here and now, so that no answer can race the stop. */
export async function requestStop(write: HubWrite, which: WhichTurns): Promise<void> {
  for (const { id, agent_id } of await changeTurns(write, { ...which, state: ["running"] }, { stop_requested: 1 })) {
    await write.emit(toAccount(agent_id), "turn.stop", { turnId: id });
    await cancelCards(write, { turn_id: id }, "The turn was stopped.");
    if (!(await hostOf(write.db, agent_id)).isOnline) await endStoppedTurns(write, agent_id);
  }
}

/** For a host that is offline, and so cannot say that it has stopped. It is still told to when it is back. */
export async function endStoppedTurns(write: HubWrite, agent_id: string): Promise<void> {
  const stopped = await changeTurns(
    write,
    { agent_id, stop_requested: 1, state: ["running"] },
    { state: "interrupted" },
  );
  await noteOnTurns(write, stopped, "Stopped. The host is offline: if it is still at work, it stops when it is back.");
}

/** With no turn running, Stop is meant for one that is about to start. */
export async function stopNextTurn(write: HubWrite, which: WhichTurns): Promise<void> {
  const next = await write.db
    .selectFrom("turns")
    .select("id")
    .where((where) => where.and({ ...which, state: "queued" }))
    .orderBy("message_seq")
    .executeTakeFirst();
  if (next) await noteOnTurns(write, await dropQueued(write, next), "Stopped.");
}

export async function dropQueued(write: HubWrite, which: WhichTurns): Promise<TurnRow[]> {
  const dropped = await changeTurns(write, { ...which, state: ["queued"] }, { state: "dropped" });
  return dropped.sort((a, b) => a.message_seq - b.message_seq);
}
