import { notFound } from "../../http/http-error.ts";
import { excerptOf } from "../../protocol/excerpt.ts";
import type { Room } from "../../protocol/rooms.ts";
import { asAuthor, loadAuthors } from "../accounts/directory.ts";
import { agentStatuses } from "../agents/status.ts";
import { membersOf } from "../rooms/membership.ts";
import { extrasOf } from "../rooms/message-view.ts";
import type { Db } from "../tables.ts";

/** An account's rooms as it sees them, most recently active first. */
export async function roomsOf(db: Db, accountId: string, onlyId?: string): Promise<Room[]> {
  const mine = db
    .selectFrom("members")
    .innerJoin("rooms", "rooms.id", "members.room_id")
    .leftJoin("messages as last", (join) =>
      join.onRef("last.room_id", "=", "rooms.id").onRef("last.seq", "=", "last_seq"),
    )
    .select(["rooms.id", "title", "created_by", "last_seq", "last_activity_at", "read_seq", "mention_seq", "muted"])
    .select(["last.author_id", "last.text", "last.extras"])
    .where("account_id", "=", accountId)
    .orderBy("last_activity_at", "desc");
  const rows = await (onlyId === undefined ? mine : mine.where("rooms.id", "=", onlyId)).execute();
  const members = await membersOf(
    db,
    rows.map(({ id }) => id),
  );
  const statuses = await agentStatuses(
    db,
    members.filter(({ kind }) => kind === "agent"),
  );
  const author = await loadAuthors(
    db,
    rows.map(({ author_id }) => author_id),
  );
  return rows.map(({ id, author_id, text, extras, ...row }) => ({
    id,
    title: row.title,
    createdBy: row.created_by,
    members: members.filter(({ roomId }) => roomId === id).map(asAuthor),
    agents: statuses.filter(({ roomId }) => roomId === id).map(({ status }) => status),
    lastSeq: row.last_seq,
    lastActivityAt: row.last_activity_at,
    lastMessage:
      author_id && extras
        ? { author: author(author_id), excerpt: excerptOf({ text: text ?? "", ...extrasOf({ extras }) }) }
        : null,
    readSeq: row.read_seq,
    unread: row.last_seq - row.read_seq,
    mentioned: row.mention_seq > row.read_seq,
    muted: row.muted === 1,
  }));
}

export async function roomFor(db: Db, accountId: string, roomId: string): Promise<Room> {
  const [room] = await roomsOf(db, accountId, roomId);
  if (!room) throw notFound("room");
  return room;
}
