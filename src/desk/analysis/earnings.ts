import type { IsoDate } from "../../calendar/dates.ts";
import { isIndex } from "../broker/contracts.ts";
import { minutesSince } from "../quality.ts";
import type { Name } from "./book.ts";

export interface Earnings {
  /** `none` is a name that does not report, such as an index. It is not the same as `unknown`. */
  status: "known" | "none" | "unknown";
  date: IsoDate | null;
  source: "override" | "nasdaq" | "instrument" | null;
  as_of: string | null;
  /** The source's own guess, and not the company's announcement. */
  estimated?: boolean;
}

export interface EarningsSources {
  overrides: Record<string, string>;
  lookedUp: ReadonlyMap<string, { date: IsoDate | null; estimated: boolean; as_of: string }>;
  /** Index funds that the owner hedges with. */
  funds: readonly string[];
  freshDays: number;
}

export const UNKNOWN_EARNINGS: Earnings = { status: "unknown", date: null, source: null, as_of: null };

/** The owner's word, then the public source. A date that has passed says nothing about the next one. */
export function nextEarnings(name: Name, sources: EarningsSources, today: IsoDate, now: Date): Earnings {
  const override = sources.overrides[name.symbol];
  if (override === "none") return { ...UNKNOWN_EARNINGS, status: "none", source: "override" };
  if (override && override >= today) return { status: "known", date: override, source: "override", as_of: null };
  if (!reportsEarnings(name.positions, sources.funds))
    return { ...UNKNOWN_EARNINGS, status: "none", source: "instrument" };
  const found = sources.lookedUp.get(name.symbol);
  if (!found?.date || found.date < today || minutesSince(found.as_of, now) > sources.freshDays * 1440)
    return UNKNOWN_EARNINGS;
  return { status: "known", date: found.date, source: "nasdaq", as_of: found.as_of, estimated: found.estimated };
}

export function reportsEarnings(
  legs: readonly { symbol: string; sec_type: string }[],
  funds: readonly string[],
): boolean {
  return legs.some(
    ({ symbol, sec_type }) => ["STK", "OPT", "CFD"].includes(sec_type) && !isIndex(symbol) && !funds.includes(symbol),
  );
}
