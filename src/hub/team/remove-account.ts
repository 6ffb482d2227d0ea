import { revokeCredentials } from "../accounts/credentials.ts";
import { accountById } from "../accounts/directory.ts";
import { cancelCards } from "../cards/cards.ts";
import { leaveRoom } from "../chat/leave-room.ts";
import { toPeople } from "../events/audience.ts";
import { roomIdsOf } from "../rooms/membership.ts";
import { now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";

/** Takes away every way in that a person or an agent has, and a person's agents with them. What they wrote stays. */
export async function removeAccount(write: HubWrite, id: string): Promise<void> {
  const { db } = write;
  const agents = await db
    .selectFrom("accounts")
    .select("id")
    .where("owner_id", "=", id)
    .where("removed_at", "is", null)
    .execute();
  for (const agent of agents) await removeAccount(write, agent.id);
  const account = await accountById(db, id);
  await revokeCredentials(write, id, `@${account.handle} was removed from this hub.`);
  for (const roomId of await roomIdsOf(db, id)) await leaveRoom(write, roomId, account, "removed from the hub");
  await db
    .deleteFrom("one_time_codes")
    .where((w) => w("account_id", "=", id).or("created_by", "=", id))
    .execute();
  await db
    .deleteFrom("agent_starters")
    .where((w) => w("person_id", "=", id).or("agent_id", "=", id))
    .execute();
  await cancelCards(write, { answerer_id: id }, "The person it was for has been removed.");
  await db.updateTable("accounts").set({ removed_at: now(), phone: null }).where("id", "=", id).execute();
  await write.emit(toPeople, "accounts.changed", {});
}
