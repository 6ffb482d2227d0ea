import { type Charge, spendingApi } from "../../protocol/spending.ts";
import type { Caller } from "../accounts/authenticate.ts";
import { type Route, route } from "../route.ts";
import type { Db } from "../tables.ts";
import { spendingSeenBy } from "./totals.ts";

export const spendingRoutes: Route[] = [
  route(spendingApi.reportCharges, ({ hub, caller, body }) =>
    hub.write(async ({ db }) => {
      for (const charge of body.charges) await storeCharge(db, caller, charge);
      return {};
    }),
  ),

  route(spendingApi.showDailyLimits, ({ hub, caller, body }) =>
    hub.write(async ({ db }) => {
      const key = { spender_id: caller.id, name: body.name };
      await db
        .deleteFrom("daily_limits")
        .where((where) => where.and(key))
        .execute();
      if (body.totalUsd === null && body.perPersonUsd === null) return {};
      await db
        .insertInto("daily_limits")
        .values({ ...key, total_usd: body.totalUsd, per_person_usd: body.perPersonUsd, time_zone: body.timeZone })
        .execute();
      return {};
    }),
  ),

  route(spendingApi.getSpending, ({ hub, caller, query }) => spendingSeenBy(hub.db, caller, query)),
];

async function storeCharge(db: Db, caller: Caller, { clientId, kind, workId, usd, at }: Charge): Promise<void> {
  const work = await (kind === "turn" ? turnOf : taskOf)(db, caller, workId);
  if (!work) return;
  const who = { spender_id: caller.id, payer_id: caller.ownerId ?? caller.id, ...work };
  await db
    .insertInto("charges")
    .values({ ...who, client_id: clientId, kind, work_id: workId, usd, at: new Date(at).toISOString() })
    .onConflict((existing) => existing.doNothing())
    .execute();
}

type Work = { starter_id: string; room_id?: string } | undefined;

function turnOf(db: Db, agent: Caller, id: string): Promise<Work> {
  return db
    .selectFrom("turns")
    .select(["starter_id", "room_id"])
    .where((where) => where.and({ id, agent_id: agent.id }))
    .executeTakeFirst();
}

function taskOf(db: Db, owner: Caller, id: string): Promise<Work> {
  return db
    .selectFrom("tasks")
    .select("queued_by as starter_id")
    .where((where) => where.and({ id, worker_owner_id: owner.id }))
    .executeTakeFirst();
}
