import type { Author } from "../../protocol/accounts.ts";
import { audit } from "../accounts/audit.ts";
import { mayStart } from "../agents/starters.ts";
import { dropQueued, requestStop } from "../agents/stop-turns.ts";
import { changeTurns } from "../agents/turns.ts";
import { cancelCards } from "../cards/cards.ts";
import { toAccount, toRoom } from "../events/audience.ts";
import { appendMessage } from "../rooms/append-message.ts";
import { everyoneIn, type Member } from "../rooms/membership.ts";
import { roomName } from "../rooms/room-name.ts";
import type { HubWrite } from "../store.ts";

/** `by` is the leaver, or whoever removes them. An agent leaves with the last person there who may start it. */
export async function leaveRoom(
  write: HubWrite,
  roomId: string,
  leaver: Author,
  by: Author | "removed from the hub",
): Promise<void> {
  const { db } = write;
  const [name, members] = [await roomName(db, roomId), await everyoneIn(db, { roomId })];
  const about = members.find(({ id }) => id === leaver.id)?.ownerId ?? leaver.id;
  if (by === "removed from the hub") await takeOut(write, roomId, leaver, leaver, "Was removed from this hub.");
  else if (by.id === leaver.id) {
    await takeOut(write, roomId, leaver, leaver, "Left the room.");
    await audit(write, { by, about, action: "member.left", summary: `Left ${name}` });
  } else {
    await takeOut(write, roomId, leaver, by, `Removed @${leaver.handle}.`);
    await audit(write, { by, about, action: "member.removed", summary: `Removed @${leaver.handle} from ${name}` });
  }
  for (const agent of members.filter(({ kind, id }) => kind === "agent" && id !== leaver.id)) {
    if (!(await wasOnlyStarter(write, leaver, agent, members))) continue;
    await takeOut(write, roomId, agent, agent, `Left with @${leaver.handle}.`);
    const summary = `@${agent.handle} left ${name} with @${leaver.handle}`;
    await audit(write, { by: agent, about: agent.ownerId, action: "member.left", summary });
  }
}

async function wasOnlyStarter({ db }: HubWrite, leaver: Author, agent: Member, members: Member[]): Promise<boolean> {
  const allowed = await mayStart(db, agent);
  return allowed.has(leaver.id) && !members.some(({ id }) => id !== leaver.id && allowed.has(id));
}

/** Nothing that the leaver started there, or was doing there, carries on. */
async function takeOut(write: HubWrite, roomId: string, { id }: Author, author: Author, text: string): Promise<void> {
  const membersBefore = (await everyoneIn(write.db, { roomId })).length;
  await write.db.deleteFrom("members").where("room_id", "=", roomId).where("account_id", "=", id).execute();
  await write.emit(toAccount(id), "room.left", { roomId });
  await appendMessage(write, { roomId, author, kind: "notice", text, aboutMembers: true, membersBefore });
  for (const theirs of [{ starter_id: id }, { agent_id: id }]) {
    await cancelCards(write, { room_id: roomId, ...theirs }, "Someone it concerned has left the room.");
    await requestStop(write, { room_id: roomId, ...theirs });
    await dropQueued(write, { room_id: roomId, ...theirs });
  }
  await changeTurns(write, { room_id: roomId, agent_id: id, state: ["running"] }, { state: "dropped" });
  await write.emit(toRoom(roomId), "room.updated", { roomId });
}
