import type { Author } from "../../protocol/accounts.ts";
import { toAccount } from "../events/audience.ts";
import { newId, now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";

export async function createRoom(
  write: HubWrite,
  { creator, others, title, clientId }: { creator: Author; others: Author[]; title?: string; clientId?: string },
): Promise<string> {
  const id = newId("room");
  const row = { id, client_id: clientId ?? id, title, created_by: creator.id, last_activity_at: now() };
  await write.db.insertInto("rooms").values(row).execute();
  const everyone = new Map([creator, ...others].map((member) => [member.id, member]));
  for (const member of everyone.values()) await joinRoom(write, id, member);
  return id;
}

/** What was said before someone joined is theirs to read, but does not count as unread. */
export async function joinRoom({ db, emit }: HubWrite, roomId: string, { id, kind }: Author): Promise<void> {
  const read_seq = db.selectFrom("rooms").select("last_seq").where("id", "=", roomId);
  await db
    .insertInto("members")
    .values({ room_id: roomId, account_id: id, kind, read_seq, joined_at: now() })
    .execute();
  await emit(toAccount(id), "room.joined", { roomId });
}
