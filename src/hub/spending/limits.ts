import { DateTime } from "luxon";
import type { SpendingReport } from "../../protocol/spending.ts";
import type { Caller } from "../accounts/authenticate.ts";
import { membersOf, roomIdsOf } from "../rooms/membership.ts";
import type { Db } from "../tables.ts";
import type { SpendingTables } from "./tables.ts";

/** `owner_id` is null for a person, whose limits are their workers'. */
type LimitRow = SpendingTables["daily_limits"] & { owner_id: string | null };
type Limit = SpendingReport["spenders"][number]["limits"][number] & { spenderId: string };

export function dayBegan(timeZone: string, daysAgo = 0): string {
  return DateTime.now().setZone(timeZone).startOf("day").minus({ days: daysAgo }).toJSDate().toISOString();
}

export function storedLimits(db: Db): Promise<LimitRow[]> {
  return db
    .selectFrom("daily_limits")
    .innerJoin("accounts", "accounts.id", "spender_id")
    .selectAll("daily_limits")
    .select("owner_id")
    .where("removed_at", "is", null)
    .orderBy("daily_limits.name")
    .execute();
}

/** Whoever a limit can refuse may see it: anyone for a worker's, and those who share a room for an agent's. */
export async function limitsSeenBy(db: Db, reader: Caller, rows: LimitRow[]): Promise<Limit[]> {
  const roommates = new Set((await membersOf(db, await roomIdsOf(db, reader.id), "agent")).map(({ id }) => id));
  const seen = rows.filter(
    ({ spender_id, owner_id }) =>
      reader.role === "admin" || [null, reader.id].includes(owner_id) || roommates.has(spender_id),
  );
  return Promise.all(
    seen.map(async (row) => {
      const { spender_id: spenderId, name, total_usd: totalUsd, per_person_usd: perPersonUsd, time_zone } = row;
      // A charge does not say which of a person's workers made it.
      const isOnly = rows.every((each) => each === row || each.spender_id !== spenderId);
      const reached = time_zone && isOnly ? await whatIsReached(db, reader, row, time_zone) : {};
      return { spenderId, name, totalUsd, perPersonUsd, timeZone: time_zone ?? undefined, ...reached };
    }),
  );
}

async function whatIsReached(db: Db, reader: Caller, row: LimitRow, timeZone: string): Promise<Partial<Limit>> {
  const spent = await db
    .selectFrom("charges")
    .select(({ fn }) => ["starter_id", fn.sum<number>("usd").as("usd")])
    .where("spender_id", "=", row.spender_id)
    .where("at", ">=", dayBegan(timeZone))
    .groupBy("starter_id")
    .execute();
  const mine = spent.find(({ starter_id }) => starter_id === reader.id)?.usd ?? 0;
  return {
    reached: spent.reduce((sum, { usd }) => sum + usd, 0) >= (row.total_usd ?? Infinity),
    reachedByMe: reader.id !== (row.owner_id ?? row.spender_id) && mine >= (row.per_person_usd ?? Infinity),
  };
}
