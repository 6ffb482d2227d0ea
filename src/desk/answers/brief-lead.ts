import { type Book, ofNlv } from "../analysis/book.ts";
import { type NetGreeks, netGreeks } from "../analysis/greeks.ts";
import { type Scenario, worstOf } from "../analysis/scenarios.ts";
import { mapValues } from "../collections.ts";
import type { Desk } from "../daemon/desk.ts";
import { FEEDS } from "../macro/feeds.ts";
import { majorReleases } from "../macro/releases.ts";
import { type Maybe, rounded } from "../numbers.ts";
import { current, isSound, type Observed, partial, unavailable } from "../quality.ts";

/** In whole units of the base currency. */
export interface Standing extends NetGreeks {
  net_liquidation: Maybe;
  cushion_pct: Maybe;
  worst: Scenario | null;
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

/** A quiet week is one in which every schedule was read and lists nothing. */
export async function weeksReleases(desk: Desk, { today }: Book): Promise<Observed<string[]>> {
  const schedules = FEEDS.filter(({ kind }) => kind === "calendar");
  const readings = await Promise.all(schedules.map(async (feed) => ({ feed, ...(await desk.published.read(feed)) })));
  const lacking = readings.filter(({ quality }) => !isSound(quality)).map(({ feed }) => feed.id);
  const reason = { code: "schedules_missing", message: `Missing or old: ${lacking.join(", ")}.` };
  const [oldest] = readings.flatMap(({ quality }) => quality.as_of ?? []).sort();
  if (!oldest) return unavailable("macro", reason);
  const quality = current("macro", oldest);
  const entries = readings.flatMap(({ value }) => value?.entries ?? []);
  return { value: majorReleases(entries, today), quality: lacking.length > 0 ? partial(quality, reason) : quality };
}
