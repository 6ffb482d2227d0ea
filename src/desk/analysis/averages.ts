import type { Bar } from "../broker/history.ts";
import { type Maybe, mean, percentChange } from "../numbers.ts";

/** The mean of the last `period` values. Too few values give nothing, not a shorter average. */
export function movingAverage(values: readonly Maybe[], period: number): Maybe {
  return values.length < period ? null : mean(values.slice(-period));
}

/** One for each bar after the first, which has no close before it. */
export function trueRanges(bars: readonly Pick<Bar, "high" | "low" | "close">[]): number[] {
  return bars.flatMap(({ high, low }, index) => {
    const before = bars[index - 1]?.close;
    return before === undefined ? [] : Math.max(high, before) - Math.min(low, before);
  });
}

/** A plain mean of 14 true ranges, not Wilder's smoothing. */
export function averageTrueRange(bars: readonly Bar[]): Maybe {
  return movingAverage(trueRanges(bars), 14);
}

export function returnOver(bars: readonly Bar[], count: number): Maybe {
  return percentChange(bars.at(-1 - count)?.close ?? null, bars.at(-1)?.close ?? null);
}
