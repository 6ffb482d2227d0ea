import { conflict } from "../../http/http-error.ts";
import { hostApi } from "../../protocol/host.ts";
import type { Caller } from "../accounts/authenticate.ts";
import { cancelCards } from "../cards/cards.ts";
import { toPeople } from "../events/audience.ts";
import type { Hub } from "../hub.ts";
import { roomIdsOf } from "../rooms/membership.ts";
import { type Route, route } from "../route.ts";
import { fromNow, now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";
import { every } from "../timed-job.ts";
import { endActivity } from "./activity-routes.ts";
import { saveSession } from "./sessions.ts";
import { refreshStatus, unfinishedTurnsOf } from "./status.ts";
import { endStoppedTurns } from "./stop-turns.ts";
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
        heard_at: now(),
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
        turnsToStop: await turnsToStop(db, caller.id, body.keepTurns),
      };
    }),
  ),

  route(hostApi.releaseLease, async ({ hub, caller }) => {
    await hub.write(async (write) => {
      await cancelCards(write, { agent_id: caller.id }, "The agent's host was stopped.");
      await endActivity(write, { agent_id: caller.id }, "the host was stopped");
      await goOffline(write, caller.id);
    });
    return {};
  }),
];

/** Marks silent hosts offline. After a pause of its own (a restart, a sleep) the hub first gives them time to call. */
export function watchLeases(hub: Hub): () => Promise<void> {
  const { hostLeaseMs, sweepMs } = hub.timing;
  let awakeSince = Date.now();
  let lastLook = awakeSince;
  hub.streams.onHangUp((caller) => {
    shortenLease(hub, caller).catch((err: unknown) => hub.log.warn({ err }, "Could not shorten a lease"));
  });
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

/** A host whose stream has closed is probably dead. One that is not reconnects and renews at once. */
async function shortenLease(hub: Hub, { id, kind, leaseId = "" }: Caller): Promise<void> {
  if (kind !== "agent") return;
  const lease_until = fromNow(hub.timing.hostReconnectMs);
  await hub.write(({ db }) =>
    db
      .updateTable("hosts")
      .set({ lease_until })
      .where((where) => where.and({ agent_id: id, lease_id: leaseId }))
      .where("lease_until", ">", lease_until)
      .execute(),
  );
}

/** Those that it runs, and those that were stopped while it was offline and that it still holds. */
async function turnsToStop(db: Db, agentId: string, held: string[]): Promise<string[]> {
  const stopped = await db
    .selectFrom("turns")
    .select(["id", "state"])
    .where("state", "in", ["running", "interrupted"])
    .where((where) => where.and({ agent_id: agentId, stop_requested: 1 }))
    .execute();
  return stopped.filter(({ id, state }) => state === "running" || held.includes(id)).map(({ id }) => id);
}

export async function endLapsedLeases(write: HubWrite): Promise<void> {
  const lapsed = await write.db.selectFrom("hosts").select("agent_id").where("lease_until", "<", now()).execute();
  for (const { agent_id } of lapsed) await goOffline(write, agent_id);
}

/** Its cards stay open: a host that only slept takes their answers when it wakes. */
async function goOffline(write: HubWrite, agentId: string): Promise<void> {
  await write.db.updateTable("hosts").set({ lease_until: null }).where("agent_id", "=", agentId).execute();
  await endStoppedTurns(write, agentId);
  await announceHost(write, agentId);
}

async function announceHost(write: HubWrite, agentId: string): Promise<void> {
  refreshStatus(write, await roomIdsOf(write.db, agentId));
  await write.emit(toPeople, "accounts.changed", {});
}

/** What the last holder left running never runs again. Each room is told. */
async function interruptWork(write: HubWrite, agent_id: string, keepTurns: string[]): Promise<void> {
  await cancelCards(write, { agent_id }, "The agent's host restarted before this was answered.");
  await endActivity(write, { agent_id }, "the host restarted");
  for (const { id, state, room_id: roomId } of await unfinishedTurnsOf(write.db, { id: agent_id })) {
    if (state !== "running" || keepTurns.includes(id)) continue;
    await saveSession(write, { id: agent_id, roomId }, { last_turn_failed: 1 });
    await noteOnTurns(
      write,
      await changeTurns(write, { id, state: ["running"] }, { state: "interrupted" }),
      INTERRUPTED,
      {},
    );
  }
}
