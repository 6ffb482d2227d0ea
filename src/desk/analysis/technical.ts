import { addDays, daysBetween, type IsoDate } from "../../calendar/dates.ts";
import { isOpenAt, lastSession, marketDate } from "../../calendar/sessions.ts";
import type { Bar } from "../broker/history.ts";
import { difference, type Maybe, percent, percentChange, product } from "../numbers.ts";
import { isSound, type Observed, type Quality } from "../quality.ts";
import { averageTrueRange, movingAverage, returnOver } from "./averages.ts";

type Figure =
  | "price"
  | "sma50"
  | "sma200"
  | "above_sma50_pct"
  | "above_sma200_pct"
  | `return_${21 | 63 | 126}_pct`
  | `relative_strength_${63 | 126}`
  | "average_volume_20"
  | "average_dollar_volume_20"
  | "atr14"
  | "atr14_pct";

export interface TechnicalRow extends Record<Figure, Maybe> {
  symbol: string;
  trend: "insufficient_data" | "broken" | "extended" | "uptrend" | "recovering";
  data_quality: "ok" | "partial" | "insufficient_data" | "error";
  missing_reasons: string[];
  bars: number;
  price_as_of: IsoDate | null;
  /** The session was still running when the last bar was read. */
  last_bar_unfinished: boolean;
  quality: Quality;
}

export interface TechnicalContext {
  benchmark: Observed<Bar[]>;
  market: "us" | "de";
  lookbackDays: number;
  now: Date;
}

const EXTENDED_PCT = 35;
/** Two exchanges' holidays differ, but by no more than a long weekend. */
const MAX_BENCHMARK_GAP_DAYS = 4;

export function technicalRow(symbol: string, history: Observed<Bar[]>, context: TechnicalContext): TechnicalRow {
  const { benchmark, market, lookbackDays, now } = context;
  const from = addDays(marketDate(market, now), -lookbackDays);
  const bars = (history.value ?? []).filter(({ date }) => date >= from);
  const figures = figuresOf(bars, isSound(benchmark.quality) ? (benchmark.value ?? []) : []);
  const lastDate = bars.at(-1)?.date ?? null;
  const isBehind = lastDate !== null && lastDate < (lastSession(market, "close", now)?.date ?? "");
  const gaps = history.value ? Object.entries(figures).filter(([, value]) => value === null) : [];
  const missing = [
    ...(history.quality.reason ? [history.quality.reason.code] : []),
    ...(isBehind ? ["bars_behind"] : []),
    ...gaps.map(([name]) => name),
  ];
  const readAt = new Date(history.quality.as_of ?? now);
  return {
    symbol,
    trend: trendOf(figures),
    ...figures,
    data_quality: !history.value
      ? "error"
      : bars.length < 50
        ? "insufficient_data"
        : missing.length > 0
          ? "partial"
          : "ok",
    missing_reasons: missing,
    bars: bars.length,
    price_as_of: lastDate,
    last_bar_unfinished: lastDate === marketDate(market, readAt) && isOpenAt(market, readAt),
    quality: history.quality,
  };
}

function figuresOf(bars: Bar[], benchmark: Bar[]): Record<Figure, Maybe> {
  const closes = bars.map(({ close }) => close);
  const price = closes.at(-1) ?? null;
  const sma50 = movingAverage(closes, 50);
  const sma200 = movingAverage(closes, 200);
  const atr14 = averageTrueRange(bars);
  const volumes = bars.map(({ volume }) => volume);
  const turnover = bars.map(({ volume, close }) => product(volume, close));
  const strength = (count: number): Maybe => {
    const sameDates = percentChange(closeOn(benchmark, bars.at(-1 - count)), closeOn(benchmark, bars.at(-1)));
    return difference(returnOver(bars, count), sameDates);
  };
  return {
    price,
    sma50,
    sma200,
    above_sma50_pct: percentChange(sma50, price),
    above_sma200_pct: percentChange(sma200, price),
    return_21_pct: returnOver(bars, 21),
    return_63_pct: returnOver(bars, 63),
    return_126_pct: returnOver(bars, 126),
    relative_strength_63: strength(63),
    relative_strength_126: strength(126),
    average_volume_20: movingAverage(volumes, 20),
    average_dollar_volume_20: movingAverage(turnover, 20),
    atr14,
    atr14_pct: percent(atr14, price),
  };
}

function closeOn(bars: Bar[], day: Bar | undefined): Maybe {
  const bar = day && bars.findLast(({ date }) => date <= day.date);
  return bar && daysBetween(bar.date, day.date) <= MAX_BENCHMARK_GAP_DAYS ? bar.close : null;
}

function trendOf({ price, sma50, sma200, above_sma200_pct }: Record<Figure, Maybe>): TechnicalRow["trend"] {
  if (price === null || sma50 === null || sma200 === null || above_sma200_pct === null) return "insufficient_data";
  if (above_sma200_pct < 0) return "broken";
  if (above_sma200_pct > EXTENDED_PCT) return "extended";
  return price > sma50 && sma50 > sma200 ? "uptrend" : "recovering";
}
