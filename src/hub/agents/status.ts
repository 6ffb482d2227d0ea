import type { AgentStatus, ContextUsage } from "../../protocol/agents.ts";
import { compiledOnce } from "../../storage/compiled-once.ts";
import { asAuthor } from "../accounts/directory.ts";
import { toRoom } from "../events/audience.ts";
import { agentsIn, type Member, membersOf, roomIdsOf } from "../rooms/membership.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";

interface StatusInRoom {
  roomId: string;
  status: AgentStatus;
}

type Agent = { id: string };

const hostOf = compiledOnce((db: Db, { id }: Agent) =>
  db.selectFrom("hosts").select(["agent_id", "lease_until", "mode"]).where("agent_id", "=", id),
);
const unfinishedTurnsOf = compiledOnce((db: Db, { id }: Agent) =>
  db.selectFrom("turns").selectAll().where("state", "in", ["queued", "running"]).where("agent_id", "=", id),
);
const openCardsOf = compiledOnce((db: Db, { id }: Agent) =>
  db
    .selectFrom("cards")
    .select(["room_id", "agent_id", "answerer_id"])
    .where("state", "=", "open")
    .where("agent_id", "=", id),
);

/** Worked out from leases, turns and cards each time, so it cannot disagree with them. */
export async function agentStatuses(db: Db, agents: Member[]): Promise<StatusInRoom[]> {
  if (agents.length === 0) return [];
  const agentIds = [...new Set(agents.map(({ id }) => id))];
  const roomIds = [...new Set(agents.map(({ roomId }) => roomId))];
  const ofEach = async <Row>(query: (db: Db, agent: Agent) => Promise<Row[]>): Promise<Row[]> =>
    (await Promise.all(agentIds.map((id) => query(db, { id })))).flat();
  const hosts = await ofEach(hostOf);
  const turns = await ofEach(unfinishedTurnsOf);
  const cards = await ofEach(openCardsOf);
  const sessions = await db
    .selectFrom("sessions")
    .select(["room_id", "agent_id", "context"])
    .where("room_id", "in", roomIds)
    .execute();

  return agents.map((agent) => {
    const here = (row: { room_id: string | null; agent_id: string | null }): boolean =>
      row.room_id === agent.roomId && row.agent_id === agent.id;
    const host = hosts.find(({ agent_id }) => agent_id === agent.id);
    const running = turns.find((turn) => here(turn) && turn.state === "running");
    const queued = turns.filter((turn) => here(turn) && turn.state === "queued");
    const waitingFor = [...new Set(cards.filter(here).map(({ answerer_id }) => answerer_id))];
    const context = sessions.find(here)?.context;
    const status: AgentStatus = {
      agent: asAuthor(agent),
      ownerId: agent.ownerId ?? "",
      mode: host?.mode ?? "host",
      state: stateOf(Boolean(host?.lease_until), waitingFor.length > 0, running !== undefined || queued.length > 0),
      waitingFor,
      turn: running ? { id: running.id, messageId: running.message_id, starterId: running.starter_id } : null,
      queued: queued.length,
      ...(queued.length > 0 && { queuedBy: [...new Set(queued.map(({ starter_id }) => starter_id))] }),
      context: context ? (JSON.parse(context) as ContextUsage) : null,
    };
    return { roomId: agent.roomId, status };
  });
}

/** Tells a room how one of its agents, or each of them, stands; or tells all of an agent's rooms. */
export async function announceStatus(
  { db, emit }: HubWrite,
  { roomId, agentId }: { roomId: string; agentId?: string } | { roomId?: undefined; agentId: string },
): Promise<void> {
  const agents = await (roomId === undefined
    ? membersOf(db, await roomIdsOf(db, agentId), "agent")
    : agentsIn(db, { roomId }));
  const wanted = agents.filter(({ id }) => agentId === undefined || id === agentId);
  for (const update of await agentStatuses(db, wanted)) await emit(toRoom(update.roomId), "agent.updated", update);
}

function stateOf(online: boolean, waiting: boolean, busy: boolean): AgentStatus["state"] {
  if (!online) return "offline";
  if (waiting) return "waiting";
  return busy ? "working" : "idle";
}
