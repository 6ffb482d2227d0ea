import { daysBetween, type IsoDate } from "../../../calendar/dates.ts";
import { isOpenAt, lastSession, marketDate } from "../../../calendar/sessions.ts";
import { isSound, type Observed } from "../../quality.ts";
import { movingPrice, type Ticker } from "../tape.ts";

export interface Point {
  date: IsoDate;
  value: number;
  high?: number;
}

export type SeriesName = "vix" | "vix3m" | "vvix" | "hyg" | "spy" | "hy_spread" | "paper" | "bill" | "usd_jpy";
export type MarketSeries = Record<SeriesName, Observed<Point[]>>;

/** `not_due` is the last close while the market is shut: as current as anything can be. */
export type FreshnessClass = "fresh" | "not_due" | "pending" | "stale" | "overdue";

/** Daily closes, with the latest price as today's while the market is open. */
export function seriesFrom({ bars, quote }: Pick<Ticker, "bars"> & Partial<Ticker>, now: Date): Observed<Point[]> {
  const points = bars.value?.map(({ date, close, high }) => ({ date, value: close, high })) ?? null;
  const price = quote && isOpenAt("us", now) ? movingPrice(quote, now) : null;
  if (!points || price === null) return { value: points, quality: bars.quality };
  const today = marketDate("us", now);
  return {
    value: [...points.filter(({ date }) => date < today), { date: today, value: price }],
    quality: bars.quality,
  };
}

/** For a series that the market itself produces: it must reach the latest session. */
export function sessionFreshness(lastDate: IsoDate, inputs: Observed<Point[]>[], now: Date): FreshnessClass {
  const expected = lastSession("us", "open", now)?.date;
  if (!expected || lastDate < expected || !inputs.every(({ quality }) => isSound(quality))) return "stale";
  return isOpenAt("us", now) ? "fresh" : "not_due";
}

/** For a series that is published with a lag. Its own date decides, however the last download went. */
export function publishedFreshness(lastDate: IsoDate, freshDays: number, now: Date): FreshnessClass {
  return daysBetween(lastDate, marketDate("us", now)) <= freshDays ? "fresh" : "overdue";
}

/** Combines two series on the dates that both have. */
export function joined(a: Point[], b: Point[], combine: (a: number, b: number) => number): Point[] {
  const others = new Map(b.map(({ date, value }) => [date, value]));
  return a.flatMap(({ date, value }) => {
    const other = others.get(date);
    return other === undefined ? [] : { date, value: combine(value, other) };
  });
}

/** The publisher's own closes serve where they reach further than the gateway's, or the gateway has none. */
export function withPublishedCloses(gateway: Observed<Point[]>, published: Observed<Point[]>): Observed<Point[]> {
  const reach = ({ value, quality }: Observed<Point[]>): string => (isSound(quality) && value?.at(-1)?.date) || "";
  return reach(published) > reach(gateway) ? published : gateway;
}
