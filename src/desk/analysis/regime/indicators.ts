import type { Policy } from "../../config/default-policy.ts";
import { percent, percentChange, tidy } from "../../numbers.ts";
import { movingAverage } from "../averages.ts";
import type { Judgement } from "./bands.ts";
import { joined, type Point, type SeriesName } from "./series.ts";

type Limits = Policy["regime"];
export const CLUSTERS = ["volatility", "credit", "funding", "fx"] as const;
export type Cluster = (typeof CLUSTERS)[number];

export interface Indicator {
  name: "vix_term" | "vvix" | "hyg" | "hy_spread" | "funding" | "yen";
  title: string;
  cluster: Cluster;
  inputs: SeriesName[];
  /** For a published series. Without it, the series must reach the latest session. */
  freshDays?(limits: Limits): number;
  thresholds(limits: Limits): object;
  judge(series: Record<SeriesName, Point[]>, limits: Limits): Judgement[];
}

const SESSIONS_IN_YEAR = 252;

export const INDICATORS: Indicator[] = [
  {
    name: "vix_term",
    title: "VIX over VIX3M",
    cluster: "volatility",
    inputs: ["vix", "vix3m"],
    thresholds: ({ vix_term }) => vix_term,
    judge: ({ vix, vix3m }, { vix_term }) =>
      joined(vix, vix3m, (near, far) => near / far).map((point) => level("ratio", point, vix_term)),
  },
  {
    name: "vvix",
    title: "VVIX",
    cluster: "volatility",
    inputs: ["vvix"],
    freshDays: ({ fresh_days }) => fresh_days.cboe,
    thresholds: ({ vvix }) => vvix,
    judge: ({ vvix }, limits) => vvix.map((point) => level("level", point, limits.vvix)),
  },
  {
    name: "hyg",
    title: "HYG against its 50-day average",
    cluster: "credit",
    inputs: ["hyg", "spy"],
    thresholds: ({ hyg }) => hyg,
    judge: ({ hyg, spy }, limits) =>
      hyg.flatMap(({ date, value }, index) => {
        const recent = hyg.slice(Math.max(0, index - 49), index + 1).map((point) => point.value);
        const above = percentChange(movingAverage(recent, 50), value);
        const year = spy.filter((point) => point.date <= date).slice(-SESSIONS_IN_YEAR);
        const last = year.at(-1);
        if (above === null || year.length < SESSIONS_IN_YEAR || last?.date !== date) return [];
        const ofHigh = percent(last.value, Math.max(...year.map((point) => point.high ?? point.value))) ?? 0;
        return {
          date,
          reading: { above_sma50_pct: above, spy_of_high_pct: ofHigh },
          isYellow: above < 0,
          isRed: above < 0 && ofHigh >= limits.hyg.spy_of_high_pct,
          leavesRed: above > 0,
          countsToStreak: -above >= limits.hyg.streak_under_pct,
          confirms: -above >= limits.hyg.confirm_under_pct,
        };
      }),
  },
  {
    name: "hy_spread",
    title: "High-yield spread",
    cluster: "credit",
    inputs: ["hy_spread"],
    freshDays: ({ fresh_days }) => fresh_days.rates,
    thresholds: ({ hy_spread, hy_widening }) => ({ ...hy_spread, widening: hy_widening }),
    judge: ({ hy_spread }, { hy_spread: spread, hy_widening: widening }) =>
      lagged(hy_spread, 20).map(([{ date, value }, earlier]) => {
        const change = tidy(value - earlier);
        const isRed = value > spread.red || change >= widening.red;
        return {
          date,
          reading: { spread_pct: value, change_20: change },
          isYellow: value >= spread.yellow || change >= widening.yellow,
          isRed,
          leavesRed: value < spread.leave && change < widening.leave,
          countsToStreak: isRed,
          confirms: isRed,
        };
      }),
  },
  {
    name: "funding",
    title: "Commercial paper less bills",
    cluster: "funding",
    inputs: ["paper", "bill"],
    freshDays: ({ fresh_days }) => fresh_days.rates,
    thresholds: ({ funding_bp }) => funding_bp,
    judge: ({ paper, bill }, { funding_bp }) =>
      joined(paper, bill, (a, b) => (a - b) * 100).map((point) => level("spread_bp", point, funding_bp)),
  },
  {
    name: "yen",
    title: "Yen gain over seven sessions",
    cluster: "fx",
    inputs: ["usd_jpy"],
    thresholds: ({ yen_gain_pct }) => yen_gain_pct,
    judge: ({ usd_jpy }, { yen_gain_pct }) =>
      lagged(usd_jpy, 7).map(([{ date, value }, earlier]) =>
        level("gain_pct", { date, value: ((earlier - value) / earlier) * 100 }, yen_gain_pct),
      ),
  },
];

/** An indicator that is one number, where higher is worse. With no `confirm` level, red confirms at once. */
function level(
  name: string,
  point: Point,
  limits: { yellow: number; red: number; leave: number; confirm?: number },
): Judgement {
  const value = tidy(point.value);
  const isRed = value > limits.red;
  return {
    date: point.date,
    reading: { [name]: value },
    isYellow: value >= limits.yellow,
    isRed,
    leavesRed: value < limits.leave,
    countsToStreak: isRed,
    confirms: isRed && value >= (limits.confirm ?? limits.red),
  };
}

/** Each point beside the value `steps` observations before it. */
function lagged(points: Point[], steps: number): [Point, number][] {
  return points.flatMap((point, index): [Point, number][] => {
    const earlier = points[index - steps];
    return earlier ? [[point, earlier.value]] : [];
  });
}
