import type { Selectable } from "kysely";
import type { Message } from "../../protocol/messages.ts";
import { compiledOnce } from "../../storage/compiled-once.ts";
import { accountById } from "../accounts/directory.ts";
import { toAccount } from "../events/audience.ts";
import { appendMessage } from "../rooms/append-message.ts";
import { messageInRoom } from "../rooms/message-view.ts";
import { now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";
import { refreshStatus } from "./status.ts";
import type { AgentTables } from "./tables.ts";
import { announceTurn } from "./turn-view.ts";

export type TurnRow = Selectable<AgentTables["turns"]>;
export type WhichTurns = Partial<Pick<TurnRow, "id" | "room_id" | "agent_id" | "starter_id">>;
type NewTurn = Required<WhichTurns> & Pick<TurnRow, "message_id" | "message_seq">;

export const turnsIn = compiledOnce((db: Db, which: Pick<TurnRow, "state" | "agent_id" | "room_id">) =>
  db
    .selectFrom("turns")
    .selectAll()
    .where((where) => where.and(which))
    .orderBy("message_seq"),
);

export const turnById = compiledOnce((db: Db, { id }: Pick<TurnRow, "id">) =>
  db.selectFrom("turns").selectAll().where("id", "=", id),
);

const insert = compiledOnce((db: Db, turn: NewTurn) => db.insertInto("turns").values({ ...turn, state: "queued" }));

export async function addTurn(write: HubWrite, turn: NewTurn): Promise<void> {
  await insert(write.db, turn);
  await write.emit(toAccount(turn.agent_id), "turn.queued", { roomId: turn.room_id });
  refreshStatus(write, [turn.room_id]);
}

/** The only way a turn's state changes. Gives those that did. */
export async function changeTurns(
  write: HubWrite,
  { state, ...which }: WhichTurns & { state: TurnRow["state"][]; stop_requested?: number },
  fields: Partial<Pick<TurnRow, "state" | "started_by" | "stop_requested" | "outcome">>,
): Promise<TurnRow[]> {
  const stamp = fields.state && (fields.state === "running" ? { started_at: now() } : { ended_at: now() });
  const changed = await write.db
    .updateTable("turns")
    .set({ ...fields, ...stamp })
    .where("state", "in", state)
    .where((where) => where.and(which))
    .returningAll()
    .execute();
  refreshStatus(
    write,
    changed.map(({ room_id }) => room_id),
  );
  for (const turn of changed) if (fields.state && turn.started_by) await announceTurn(write, turn);
  return changed;
}

/** Has each turn's agent reply with a notice to the message that started it. */
export async function noteOnTurns(
  write: HubWrite,
  turns: TurnRow[],
  text: string,
  failure?: Message["failure"],
): Promise<void> {
  for (const { id: turnId, room_id: roomId, agent_id, message_id } of turns) {
    const [author, replyTo] = [
      await accountById(write.db, agent_id),
      await messageInRoom(write.db, roomId, message_id),
    ];
    await appendMessage(write, { roomId, author, kind: "notice", text, replyTo, turnId, failure });
  }
}
