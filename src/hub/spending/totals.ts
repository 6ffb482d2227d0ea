import { type SelectQueryBuilder, sql } from "kysely";
import { DateTime } from "luxon";
import type { SpendingReport } from "../../protocol/spending.ts";
import type { Caller } from "../accounts/authenticate.ts";
import { loadAuthors } from "../accounts/directory.ts";
import type { Db, HubTables } from "../tables.ts";

const RECENT_ITEMS = 30;
const NOTHING = { todayUsd: 0, periodUsd: 0 };

type Charges = SelectQueryBuilder<HubTables, "charges", object>;

/** The last `days` calendar days in `timeZone`, today included. */
export async function spendingSeenBy(
  db: Db,
  reader: Caller,
  { days, timeZone }: { days: number; timeZone: string },
): Promise<SpendingReport> {
  const today = DateTime.now().setZone(timeZone).startOf("day");
  const since = today.minus({ days: days - 1 });
  const charges: Charges = db
    .selectFrom("charges")
    .where("at", ">=", since.toJSDate().toISOString())
    .$if(reader.role !== "admin", (all) =>
      all.where((where) => where.or({ payer_id: reader.id, starter_id: reader.id })),
    );
  const bySpender = await totalsBy("spender_id", charges, today.toJSDate());
  const byStarter = await totalsBy("starter_id", charges, today.toJSDate());
  const limits = await limitsSeenBy(db, reader);
  const recent = await charges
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
  today: Date,
): Promise<Map<string, typeof NOTHING>> {
  const rows = await charges
    .select(({ fn, ref }) => [
      ref(column).as("id"),
      sql<number>`sum(case when at >= ${today.toISOString()} then usd else 0 end)`.as("todayUsd"),
      fn.sum<number>("usd").as("periodUsd"),
    ])
    .groupBy(column)
    .orderBy("periodUsd", "desc")
    .execute();
  return new Map(rows.map(({ id, ...totals }) => [id, totals]));
}

type Limit = SpendingReport["spenders"][number]["limits"][number] & { spenderId: string };

function limitsSeenBy(db: Db, reader: Caller): Promise<Limit[]> {
  return db
    .selectFrom("daily_limits")
    .innerJoin("accounts", "accounts.id", "spender_id")
    .select(["spender_id as spenderId", "daily_limits.name", "total_usd as totalUsd", "per_person_usd as perPersonUsd"])
    .where("removed_at", "is", null)
    .$if(reader.role !== "admin", (all) =>
      all.where((where) => where.or({ spender_id: reader.id, owner_id: reader.id })),
    )
    .orderBy("daily_limits.name")
    .execute();
}
