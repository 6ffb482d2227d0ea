import { notFound } from "../../http/http-error.ts";
import type { Author } from "../../protocol/accounts.ts";
import { compiledOnce } from "../../storage/compiled-once.ts";
import type { Db } from "../tables.ts";

export interface Member extends Author {
  roomId: string;
  ownerId: string | null;
}

const membership = compiledOnce((db: Db, key: { room_id: string; account_id: string }) =>
  db
    .selectFrom("members")
    .select("kind")
    .where((where) => where.and(key)),
);

export const agentsIn: (db: Db, room: { roomId: string }) => Promise<Member[]> = compiledOnce(
  (db: Db, { roomId }: { roomId: string }) => membersIn(db, [roomId]).where("members.kind", "=", "agent"),
);

export const everyoneIn: typeof agentsIn = compiledOnce((db: Db, { roomId }: { roomId: string }) =>
  membersIn(db, [roomId]),
);

const firstMembers = compiledOnce((db: Db, { roomId }: { roomId: string }) =>
  db.selectFrom("members").select("kind").where("room_id", "=", roomId).limit(3),
);

/** Counts no further than three, which is enough to tell a room of two from a group. */
export async function countUpToThree(db: Db, roomId: string): Promise<number> {
  return (await firstMembers(db, { roomId })).length;
}

export async function isMember(db: Db, roomId: string, accountId: string): Promise<boolean> {
  return (await membership(db, { room_id: roomId, account_id: accountId })).length > 0;
}

export async function requireMember(db: Db, roomId: string, accountId: string): Promise<void> {
  if (!(await isMember(db, roomId, accountId))) throw notFound("room");
}

export async function roomIdsOf(db: Db, accountId: string): Promise<string[]> {
  const rows = await db.selectFrom("members").select("room_id").where("account_id", "=", accountId).execute();
  return rows.map(({ room_id }) => room_id);
}

export async function membersOf(db: Db, roomIds: string[], only?: Author["kind"]): Promise<Member[]> {
  if (roomIds.length === 0) return [];
  const members = membersIn(db, roomIds);
  return (only ? members.where("members.kind", "=", only) : members).execute();
}

function membersIn(db: Db, roomIds: string[]) {
  return db
    .selectFrom("members")
    .innerJoin("accounts", "accounts.id", "members.account_id")
    .select(["accounts.id", "handle", "accounts.kind", "name", "room_id as roomId", "owner_id as ownerId"])
    .where("room_id", "in", roomIds)
    .orderBy("joined_at")
    .orderBy("accounts.created_at");
}
