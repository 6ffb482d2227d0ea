import { z } from "zod";
import { addDays, daysBetween } from "../../../calendar/dates.ts";
import { lastSession, marketDate } from "../../../calendar/sessions.ts";
import type { Point } from "../../analysis/regime/series.ts";
import { listed, type Target } from "../../broker/contracts.ts";
import type { History } from "../../broker/history.ts";
import { earlier, groupBy } from "../../collections.ts";
import { type DeskDatabase, readCache, writeCache } from "../../daemon/database.ts";
import { isSound, minutesSince } from "../../quality.ts";
import type { AccountRecord } from "../statement-store.ts";
import type { Closes } from "./edge.ts";

const CONTEXT = ["SPY", "QQQ", "DIA", "VIX"];
const WINDOW_DAYS = 365;
/** Enough calendar days to hold the longest horizon. */
const HORIZON_DAYS = 35;
const MAX_HISTORY_DAYS = 5 * 365;
/** History requests left for the tools that someone is waiting on. */
const RESERVED_REQUESTS = 45;
const RETRY_MINUTES = 6 * 60;

const storedSeries = z.object({
  attempted_at: z.iso.datetime(),
  points: z.array(z.object({ date: z.iso.date(), value: z.number().positive() })),
});

interface Need {
  target: Target;
  from: string;
  to: string;
}

export async function storedCloses(database: DeskDatabase, record: AccountRecord): Promise<Closes> {
  const closes = { byContract: new Map<number, Point[]>(), context: {} as Closes["context"] };
  for (const { target } of needsOf(record)) {
    const points = (await readCache(database, cacheKey(target), storedSeries))?.points ?? [];
    if (target.conId) closes.byContract.set(target.conId, points);
    else closes.context[target.symbol] = points;
  }
  return closes;
}

/** Fetches the closes that Edge lacks, within the pacing limit. Gives false if some must wait for a later turn. */
export async function collectCloses(
  database: DeskDatabase,
  history: History,
  record: AccountRecord,
  now: Date,
): Promise<boolean> {
  const lastClose = lastSession("us", "close", now)?.date ?? "";
  for (const { target, from, to } of needsOf(record)) {
    const stored = await readCache(database, cacheKey(target), storedSeries);
    const points = stored?.points ?? [];
    const isWhole = (points[0]?.date ?? to) <= from && (points.at(-1)?.date ?? "") >= earlier(to, lastClose);
    const days = daysBetween(from, marketDate("us", now)) + 7;
    if (isWhole || days > MAX_HISTORY_DAYS || minutesSince(stored?.attempted_at ?? null, now) < RETRY_MINUTES) continue;
    const { value, quality } = await history.read(target, days, { reserve: RESERVED_REQUESTS });
    if (/^(gateway_(unavailable|disconnected|silent)|upstream_lost|history_paced)$/.test(quality.reason?.code ?? ""))
      return false;
    // A bar is a close only if its session had ended when it was read.
    const ended = lastSession("us", "close", new Date(quality.as_of ?? now))?.date ?? "";
    const fresh = isSound(quality)
      ? value?.filter(({ date }) => date <= ended).map(({ date, close }) => ({ date, value: close }))
      : undefined;
    await writeCache(database, cacheKey(target), { attempted_at: now.toISOString(), points: fresh ?? points });
  }
  return true;
}

function needsOf({ extents, ledger }: AccountRecord): Need[] {
  const end = extents.at(-1)?.to;
  if (!end) return [];
  const start = addDays(end, -WINDOW_DAYS);
  const trades = ledger.Trades.flatMap(({ asset, con_id, date, currency }) =>
    asset === "STK" && con_id && currency && date && date > start ? { con_id, date, currency } : [],
  );
  return [
    ...[...groupBy(trades, ({ con_id }) => con_id)].map(([conId, own]) => ({
      // By id alone: a statement's symbol is not always the gateway's.
      target: { conId, symbol: "", secType: "STK", exchange: "SMART", currency: own[0].currency },
      from: own[0].date,
      to: addDays(own.at(-1)?.date ?? end, HORIZON_DAYS),
    })),
    ...CONTEXT.map((symbol) => ({ target: listed(symbol), from: start, to: end })),
  ];
}

function cacheKey({ conId, symbol }: Target): string {
  return `closes ${conId ?? symbol}`;
}
