import type { IsoDate } from "../../../calendar/dates.ts";
import { mapValues, unique } from "../../collections.ts";
import type { Policy } from "../../config/default-policy.ts";
import { type Band, standingAfter } from "./bands.ts";
import { type Cluster, INDICATORS, type Indicator } from "./indicators.ts";
import { type FreshnessClass, type MarketSeries, publishedFreshness, sessionFreshness } from "./series.ts";

export interface IndicatorRow {
  name: Indicator["name"];
  title: string;
  cluster: Cluster;
  status: "ok" | "stale" | "computing" | "unavailable" | "error";
  band: Band | "unranked";
  as_of: IsoDate | null;
  reading: Record<string, number> | null;
  thresholds: object;
  /** Only a current red that has passed its gate can confirm stress. */
  eligibility: { eligible: boolean; reason: "confirmed" | "awaiting_confirmation" | "not_red" | "not_current" };
  freshness_class: FreshnessClass;
  sessions_deep: number;
  sources: string[];
  problem: string | null;
  /** The latest readings, oldest first. */
  profile?: ({ date: IsoDate } & object)[];
}

const PROFILE_LENGTH = 30;
/** A source that is switched off or out of reach, as opposed to one that answered wrongly. */
const ABSENT = /^(gateway_(unavailable|disconnected)|upstream_lost|not_subscribed|public_sources_off)$/;

export function indicatorRows(series: MarketSeries, limits: Policy["regime"], now: Date): IndicatorRow[] {
  const points = mapValues(series, ({ value }) => value ?? []);
  return INDICATORS.map((indicator): IndicatorRow => {
    const { name, title, cluster } = indicator;
    const inputs = indicator.inputs.map((input) => series[input]);
    const days = indicator.judge(points, limits);
    const last = days.at(-1);
    const fault = inputs.find(({ quality }) => quality.reason)?.quality.reason;
    const blank: IndicatorRow = {
      name,
      title,
      cluster,
      status: fault?.code === "pending" ? "computing" : !fault || ABSENT.test(fault.code) ? "unavailable" : "error",
      band: "unranked",
      as_of: null,
      reading: null,
      thresholds: indicator.thresholds(limits),
      eligibility: { eligible: false, reason: "not_current" },
      freshness_class: fault?.code === "pending" ? "pending" : "overdue",
      sessions_deep: 0,
      sources: unique(inputs.map(({ quality }) => quality.source)),
      problem: fault?.message ?? "There is too little history.",
      profile: days.slice(-PROFILE_LENGTH).map(({ date, reading }) => ({ date, ...reading })),
    };
    if (!last) return blank;

    const { band, isConfirmed, streak } = standingAfter(days, limits.confirm_sessions);
    const freshDays = indicator.freshDays?.(limits);
    const freshness =
      freshDays === undefined
        ? sessionFreshness(last.date, inputs, now)
        : publishedFreshness(last.date, freshDays, now);
    const read = {
      ...blank,
      as_of: last.date,
      reading: last.reading,
      freshness_class: freshness,
      sessions_deep: streak,
    };
    if (freshness !== "fresh" && freshness !== "not_due") {
      // An old reading can still warn. It cannot reassure.
      const problem = fault?.message ?? `The last reading is from ${last.date}.`;
      return { ...read, status: "stale", band: band === "green" ? "unranked" : band, problem };
    }
    const reason = isConfirmed ? "confirmed" : band === "red" ? "awaiting_confirmation" : "not_red";
    return { ...read, status: "ok", band, eligibility: { eligible: isConfirmed, reason }, problem: null };
  });
}
