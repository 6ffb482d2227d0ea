import { type Book, ofNlv } from "../analysis/book.ts";
import { type NetGreeks, netGreeks } from "../analysis/greeks.ts";
import { type Scenario, worstOf } from "../analysis/scenarios.ts";
import { mapValues } from "../collections.ts";
import type { Desk } from "../daemon/desk.ts";
import { FEEDS } from "../macro/feeds.ts";
import { majorReleases } from "../macro/releases.ts";
import { type Maybe, rounded } from "../numbers.ts";
import { isSound } from "../quality.ts";

/** In whole units of the base currency. */
export interface Standing extends NetGreeks {
  net_liquidation: Maybe;
  cushion_pct: Maybe;
  worst: Scenario | null;
}

export interface Week {
  releases: string[] | null;
  /** The schedules that are missing or old. Only without them is an empty list a quiet week. */
  releases_lack?: string[];
}

export function standingOf(book: Book, scenarios: Scenario[]): Standing {
  const worst = worstOf(scenarios);
  return {
    net_liquidation: rounded(book.nlv),
    cushion_pct: rounded(ofNlv(book.account?.totals.excess_liquidity ?? null, book), 1),
    ...mapValues(netGreeks(book.positions), (amount) => (book.account?.hasAllHoldings ? rounded(amount) : null)),
    worst: worst && { ...worst, pnl_base: rounded(worst.pnl_base) },
  };
}

export async function weekAhead(desk: Desk, { today }: Book): Promise<Week> {
  const schedules = FEEDS.filter(({ kind }) => kind === "calendar");
  const readings = await Promise.all(schedules.map(async (feed) => ({ feed, ...(await desk.published.read(feed)) })));
  const entries = readings.flatMap(({ value }) => value?.entries ?? []);
  if (entries.length === 0) return { releases: null };
  const lacking = readings.filter(({ quality }) => !isSound(quality)).map(({ feed }) => feed.id);
  return { releases: majorReleases(entries, today), releases_lack: lacking.length > 0 ? lacking : undefined };
}
