import { dropQueued, requestStop } from "../agents/stop-turns.ts";
import { changeTurns } from "../agents/turns.ts";
import { cancelCards } from "../cards/cards.ts";
import { toAccount, toRoom } from "../events/audience.ts";
import type { HubWrite } from "../store.ts";

/** Nothing that the leaver started there, or was doing there, carries on. */
export async function leaveRoom(write: HubWrite, roomId: string, accountId: string): Promise<void> {
  await write.db.deleteFrom("members").where("room_id", "=", roomId).where("account_id", "=", accountId).execute();
  await write.emit(toAccount(accountId), "room.left", { roomId });
  for (const theirs of [{ starter_id: accountId }, { agent_id: accountId }]) {
    await cancelCards(write, { room_id: roomId, ...theirs }, "Someone it concerned has left the room.");
    await requestStop(write, { room_id: roomId, ...theirs });
    await dropQueued(write, { room_id: roomId, ...theirs });
  }
  await changeTurns(write, { room_id: roomId, agent_id: accountId, state: ["running"] }, { state: "dropped" });
  await write.emit(toRoom(roomId), "room.updated", { roomId });
}
