import type { Selectable } from "kysely";
import type { Changed, TurnReport, TurnSummary } from "../../protocol/turns.ts";
import { toAccount, toRoom } from "../events/audience.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";
import type { AgentTables } from "./tables.ts";

type Row = Selectable<AgentTables["turns"]>;

const NOTHING: Changed = { files: 0, added: 0, removed: 0 };

/** Someone who is asked about a turn. The public has no id. */
export interface Viewer {
  id?: string;
  ownsAgent: boolean;
}

export function audienceOf({ audience }: Row): TurnReport["audience"] {
  return audience ? JSON.parse(audience) : undefined;
}

export function readableBy(turn: Row, { id = "", ownsAgent }: Viewer): TurnSummary["readable"] {
  const audience = audienceOf(turn);
  if (!audience) return "none";
  if (ownsAgent || audience.sharedWith.includes(id)) return "details";
  return audience.quiet ? "none" : "outline";
}

export function stateOf({ state, outcome, undone }: Row): TurnSummary["state"] {
  if (state === "running") return state;
  if (undone) return "undone";
  return outcome ?? "interrupted";
}

export function asSummary(turn: Row, viewer: Viewer): TurnSummary {
  const readable = readableBy(turn, viewer);
  const quiet = audienceOf(turn)?.quiet ?? false;
  return {
    id: turn.id,
    roomId: turn.room_id,
    agentId: turn.agent_id,
    starterId: turn.starter_id,
    messageId: turn.message_id,
    messageSeq: turn.message_seq,
    state: stateOf(turn),
    changed: turn.changed && !(quiet && readable === "none") ? JSON.parse(turn.changed) : NOTHING,
    costUsd: viewer.ownsAgent ? turn.cost_usd : null,
    startedAt: turn.started_at,
    endedAt: turn.ended_at,
    quiet,
    readable,
    steeredBy: JSON.parse(turn.steered_by ?? "[]"),
  };
}

/** The members who may read a turn's details. */
export async function insidersOf(db: Db, turn: Row): Promise<Required<Viewer>[]> {
  const agent = await db.selectFrom("accounts").select("owner_id").where("id", "=", turn.agent_id).executeTakeFirst();
  const members = await db
    .selectFrom("members")
    .select("account_id")
    .where("room_id", "=", turn.room_id)
    .where("account_id", "in", [agent?.owner_id ?? "", ...(audienceOf(turn)?.sharedWith ?? [])])
    .execute();
  return members.map(({ account_id: id }) => ({ id, ownsAgent: id === agent?.owner_id }));
}

export async function announceTurn({ db, emit }: HubWrite, turn: Row): Promise<void> {
  const insiders = await insidersOf(db, turn);
  const others = toRoom(turn.room_id, [turn.agent_id, ...insiders.map(({ id }) => id)]);
  await emit(others, "turn.updated", asSummary(turn, { ownsAgent: false }));
  for (const viewer of insiders) await emit(toAccount(viewer.id), "turn.updated", asSummary(turn, viewer));
}
