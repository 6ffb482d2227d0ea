import { conflict } from "../../http/http-error.ts";
import { hostApi } from "../../protocol/host.ts";
import { cancelCards } from "../cards/cards.ts";
import { toPeople } from "../events/audience.ts";
import type { Hub } from "../hub.ts";
import { roomIdsOf } from "../rooms/membership.ts";
import { type Route, route } from "../route.ts";
import { fromNow, now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import { every } from "../timed-job.ts";
import { refreshStatus, unfinishedTurnsOf } from "./status.ts";
import { changeTurns, noteOnTurns } from "./turns.ts";

const INTERRUPTED =
  "The host stopped in the middle of this turn, so it was not finished and will not run again. " +
  "Some of its work may already be done. Check, and send the message again if you still want it.";

export const leaseRoutes: Route[] = [
  route(hostApi.holdLease, ({ hub, caller, body }) =>
    hub.write(async (write) => {
      const { db } = write;
      const held = await db.selectFrom("hosts").selectAll().where("agent_id", "=", caller.id).executeTakeFirst();
      const renews = held?.lease_id === body.leaseId;
      const replacesOwn = body.starting && held?.home_id === body.homeId;
      if (!renews && !replacesOwn && held?.lease_until && held.lease_until > now()) {
        const wait = `Stop that one first; if it has crashed, wait ${hub.timing.hostLeaseMs / 1000} seconds.`;
        throw conflict("lease_held", `@${caller.handle} is already running on ${held.machine}. ${wait}`);
      }
      const lease = {
        lease_id: body.leaseId,
        lease_until: fromNow(hub.timing.hostLeaseMs),
        home_id: body.homeId,
        machine: body.machine,
        mode: body.mode,
        features: body.features ? JSON.stringify(body.features) : null,
      };
      await db
        .insertInto("hosts")
        .values({ agent_id: caller.id, ...lease })
        .onConflict((existing) => existing.column("agent_id").doUpdateSet(lease))
        .execute();
      if (!renews) await interruptWork(write, caller.id, body.keepTurns);
      if (!renews || !held.lease_until) await announceHost(write, caller.id);

      const turns = await unfinishedTurnsOf(db, { id: caller.id });
      return {
        roomsWithQueuedTurns: [
          ...new Set(turns.filter(({ state }) => state === "queued").map(({ room_id }) => room_id)),
        ],
        turnsToStop: turns.filter(({ stop_requested }) => stop_requested).map(({ id }) => id),
      };
    }),
  ),

  route(hostApi.releaseLease, async ({ hub, caller }) => {
    await hub.write((write) => goOffline(write, caller.id, "The agent's host was stopped."));
    return {};
  }),
];

/** Marks silent hosts offline. After a pause of its own (a restart, a sleep) the hub first gives them time to call. */
export function watchLeases(hub: Hub): () => Promise<void> {
  const { hostLeaseMs, sweepMs } = hub.timing;
  let awakeSince = Date.now();
  let lastLook = awakeSince;
  return every(sweepMs, hub.log, async () => {
    if (Date.now() - lastLook > hostLeaseMs / 2) awakeSince = Date.now();
    const anyLapsed = await hub.db
      .selectFrom("hosts")
      .select("agent_id")
      .where("lease_until", "<", now())
      .executeTakeFirst();
    lastLook = Date.now();
    if (anyLapsed && lastLook - awakeSince >= hostLeaseMs) await hub.write(endLapsedLeases);
  });
}

export async function endLapsedLeases(write: HubWrite): Promise<void> {
  const lapsed = await write.db.selectFrom("hosts").select("agent_id").where("lease_until", "<", now()).execute();
  for (const { agent_id } of lapsed) await goOffline(write, agent_id, "The agent's host stopped responding.");
}

async function goOffline(write: HubWrite, agentId: string, reason: string): Promise<void> {
  await write.db.updateTable("hosts").set({ lease_until: null }).where("agent_id", "=", agentId).execute();
  await cancelCards(write, { agent_id: agentId }, reason);
  await announceHost(write, agentId);
}

async function announceHost(write: HubWrite, agentId: string): Promise<void> {
  refreshStatus(write, await roomIdsOf(write.db, agentId));
  await write.emit(toPeople, "accounts.changed", {});
}

/** What the last holder left running never runs again. Each room is told. */
async function interruptWork(write: HubWrite, agent_id: string, keepTurns: string[]): Promise<void> {
  await cancelCards(write, { agent_id }, "The agent's host restarted before this was answered.");
  for (const { id } of await unfinishedTurnsOf(write.db, { id: agent_id })) {
    if (keepTurns.includes(id)) continue;
    await noteOnTurns(
      write,
      await changeTurns(write, { id, state: ["running"] }, { state: "interrupted" }),
      INTERRUPTED,
    );
  }
}
