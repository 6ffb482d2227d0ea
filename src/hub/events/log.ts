import type { Selectable } from "kysely";
import type { HubEvent } from "../../protocol/events.ts";
import { fromNow, now } from "../stamps.ts";
import type { Db } from "../tables.ts";
import type { Audience } from "./audience.ts";
import { readSetting, saveSetting } from "./settings.ts";
import type { EventTables } from "./tables.ts";

export type LoggedEvent = Selectable<EventTables["events"]>;

/** The signal that wakes every process's streams. */
export const EVENTS_LOGGED = "events-logged";

const KEPT_MS = 7 * 24 * 3600_000;
const PRUNED_AT_ONCE = 5_000;

/** Writes never overlap, so ids follow commit order. */
export async function appendEvent(db: Db, { topic, except = [] }: Audience, { type, data }: HubEvent): Promise<void> {
  const row = { topic, excepted: except.join(" "), type, data: JSON.stringify(data), at: now() };
  await db.insertInto("events").values(row).execute();
}

export function eventsAfter(db: Db, cursor: number, limit: number): Promise<LoggedEvent[]> {
  return db.selectFrom("events").selectAll().where("id", ">", cursor).orderBy("id").limit(limit).execute();
}

/** The oldest cursor that a stream can resume from. */
export async function oldestCursor(db: Db): Promise<number> {
  return Number((await readSetting(db, "oldest_cursor")) ?? 0);
}

export async function newestCursor(db: Db): Promise<number> {
  const newest = await db.selectFrom("events").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
  return newest?.id ?? oldestCursor(db);
}

/** Drops a batch of events from before `cutOff`. */
export async function pruneEvents(db: Db, cutOff: string = fromNow(-KEPT_MS)): Promise<void> {
  const oldest = await db.selectFrom("events").select(["id", "at"]).orderBy("id").limit(PRUNED_AT_ONCE).execute();
  const last = oldest.findLast(({ at }) => at < cutOff);
  if (!last) return;
  await db.deleteFrom("events").where("id", "<=", last.id).execute();
  await saveSetting(db, "oldest_cursor", String(last.id));
}
