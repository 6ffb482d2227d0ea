import type { Selectable } from "kysely";
import type { HubEvent } from "../../protocol/events.ts";
import { compiledOnce } from "../../storage/compiled-once.ts";
import { fromNow, now } from "../stamps.ts";
import type { Db } from "../tables.ts";
import type { Audience } from "./audience.ts";
import { readSetting, saveSetting } from "./settings.ts";
import type { EventTables } from "./tables.ts";

export type LoggedEvent = Selectable<EventTables["events"]>;

/** The signal that wakes every process's streams. */
export const EVENTS_LOGGED = "events-logged";

const KEPT_MS = 7 * 24 * 3600_000;
const KEPT_EVENTS = 1_000_000;
const PRUNED_AT_ONCE = 5_000;

const insert = compiledOnce((db: Db, row: Omit<LoggedEvent, "id">) => db.insertInto("events").values(row));
const following = compiledOnce((db: Db, { cursor, limit }: { cursor: number; limit: number }) =>
  db.selectFrom("events").selectAll().where("id", ">", cursor).orderBy("id").limit(limit),
);

/** Writes never overlap, so ids follow commit order. */
export async function appendEvent(db: Db, { topic, except = [] }: Audience, { type, data }: HubEvent): Promise<void> {
  const row = { topic, excepted: except.join(" "), type, data: JSON.stringify(data), at: now() };
  await insert(db, row);
}

export function eventsAfter(db: Db, cursor: number, limit: number): Promise<LoggedEvent[]> {
  return following(db, { cursor, limit });
}

/** The oldest cursor that a stream can resume from. */
export async function oldestCursor(db: Db): Promise<number> {
  return Number((await readSetting(db, "oldest_cursor")) ?? 0);
}

export async function newestCursor(db: Db): Promise<number> {
  const newest = await db.selectFrom("events").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
  return newest?.id ?? oldestCursor(db);
}

/** Drops a batch of the events that are from before `cutOff` or beyond the newest `kept`. Says whether more may be due. */
export async function pruneEvents(db: Db, cutOff: string = fromNow(-KEPT_MS), kept = KEPT_EVENTS): Promise<boolean> {
  const surplusUpTo = (await newestCursor(db)) - kept;
  const oldest = await db.selectFrom("events").select(["id", "at"]).orderBy("id").limit(PRUNED_AT_ONCE).execute();
  const last = oldest.findLast(({ id, at }) => at < cutOff || id <= surplusUpTo);
  if (!last) return false;
  await dropUpTo(db, last.id);
  return last === oldest[PRUNED_AT_ONCE - 1];
}

/**
 * Empties the log and carries on beyond every cursor that was ever given out, so that each is told to reload.
 * A backup cannot know how far the log went after it, but no log grows by a million events a second.
 */
export async function restartLog(db: Db): Promise<void> {
  await dropUpTo(db, Math.max(Date.now() * 1000, (await newestCursor(db)) + 1e9));
  await keepLogPosition(db);
}

/** A copy numbers its events on from its last row, so an empty log gets one that is addressed to nobody. */
export async function keepLogPosition(db: Db): Promise<void> {
  const row = { id: await oldestCursor(db), topic: "", excepted: "", type: "log.began", data: "{}", at: now() };
  const isEmpty = (await eventsAfter(db, 0, 1)).length === 0;
  if (isEmpty && row.id > 0) await db.insertInto("events").values(row).execute();
}

async function dropUpTo(db: Db, cursor: number): Promise<void> {
  await db.deleteFrom("events").where("id", "<=", cursor).execute();
  await saveSetting(db, "oldest_cursor", String(cursor));
}
