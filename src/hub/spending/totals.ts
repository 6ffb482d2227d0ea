import { type SelectQueryBuilder, sql } from "kysely";
import type { SpendingReport } from "../../protocol/spending.ts";
import type { Caller } from "../accounts/authenticate.ts";
import { loadAuthors } from "../accounts/directory.ts";
import type { Db, HubTables } from "../tables.ts";
import { dayBegan, limitsSeenBy, storedLimits } from "./limits.ts";

const RECENT_ITEMS = 30;
const NOTHING = { todayUsd: 0, periodUsd: 0 };

type Charges = SelectQueryBuilder<HubTables, "charges", object>;

/** The last `days` calendar days in `timeZone`, today included. Today is the spender's own, where it has a limit. */
export async function spendingSeenBy(
  db: Db,
  reader: Caller,
  { days, timeZone }: { days: number; timeZone: string },
): Promise<SpendingReport> {
  const since = dayBegan(timeZone, days - 1);
  const stored = await storedLimits(db);
  const dayOf = new Map(
    stored.flatMap(({ spender_id, time_zone }) => (time_zone ? [[spender_id, dayBegan(time_zone)]] : [])),
  );
  const cases = [...dayOf].map(([id, began]) => sql`when spender_id = ${id} then ${began}`);
  const today =
    cases.length > 0 ? sql`case ${sql.join(cases, sql` `)} else ${dayBegan(timeZone)} end` : dayBegan(timeZone);
  const charges: Charges = db
    .selectFrom("charges")
    .where("at", ">=", [since, ...dayOf.values()].sort()[0] ?? since)
    .$if(reader.role !== "admin", (all) =>
      all.where((where) => where.or({ payer_id: reader.id, starter_id: reader.id })),
    );
  const bySpender = await totalsBy("spender_id", charges, { today, since });
  const byStarter = await totalsBy("starter_id", charges, { today, since });
  const limits = await limitsSeenBy(db, reader, stored);
  const recent = await charges
    .where("at", ">=", since)
    .select(["kind", "work_id as workId", "room_id as roomId", "spender_id", "starter_id"])
    .select(({ fn }) => [fn.sum<number>("usd").as("usd"), fn.max("at").as("at")])
    .groupBy(["kind", "work_id", "room_id", "spender_id", "starter_id"])
    .orderBy(({ fn }) => fn.max("at"), "desc")
    .limit(RECENT_ITEMS)
    .execute();
  const spenderIds = [...new Set([...bySpender.keys(), ...limits.map(({ spenderId }) => spenderId)])];
  const author = await loadAuthors(db, [
    ...spenderIds,
    ...byStarter.keys(),
    ...recent.flatMap((each) => [each.spender_id, each.starter_id]),
  ]);
  return {
    days,
    spenders: spenderIds.map((id) => ({
      account: author(id),
      ...(bySpender.get(id) ?? NOTHING),
      limits: limits.filter(({ spenderId }) => spenderId === id).map(({ spenderId: _, ...limit }) => limit),
    })),
    starters: [...byStarter].map(([id, totals]) => ({ account: author(id), ...totals })),
    recent: recent.map(({ spender_id, starter_id, ...work }) => ({
      ...work,
      spender: author(spender_id),
      starter: author(starter_id),
    })),
  };
}

/** The largest first. */
async function totalsBy(
  column: "spender_id" | "starter_id",
  charges: Charges,
  { today, since }: { today: unknown; since: string },
): Promise<Map<string, typeof NOTHING>> {
  const rows = await charges
    .select(({ ref }) => [
      ref(column).as("id"),
      sql<number>`sum(case when at >= ${today} then usd else 0 end)`.as("todayUsd"),
      sql<number>`sum(case when at >= ${since} then usd else 0 end)`.as("periodUsd"),
    ])
    .groupBy(column)
    .orderBy("periodUsd", "desc")
    .execute();
  return new Map(rows.map(({ id, ...totals }) => [id, totals]));
}
