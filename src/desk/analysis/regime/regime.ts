import type { Policy } from "../../config/default-policy.ts";
import { atLeast, atMost } from "../../numbers.ts";
import { isSound } from "../../quality.ts";
import type { Tape } from "../tape.ts";
import { CLUSTERS, type Cluster } from "./indicators.ts";
import type { IndicatorRow } from "./rows.ts";

type Limits = Policy["regime"];

export type Stage =
  "data_quality" | "panic" | "confirmed_stress" | "early_warning" | "opportunity" | "stabilization" | "quiet";

export interface ClusterRow {
  name: Cluster;
  band: IndicatorRow["band"];
  eligible: boolean;
  /** One of its indicators is missing or old. */
  impaired: boolean;
}

export type Composite = Record<"ranked" | "red" | "yellow" | "eligible" | "impaired", number>;

export interface Regime {
  lifecycle: {
    stage: Stage;
    severity: "urgent" | "act" | "watch" | "observe";
    readiness: "ready" | "degraded" | "blocked";
    reason: string;
  };
  composite: Composite;
  clusters: ClusterRow[];
  indicators: IndicatorRow[];
  tape: Tape;
}

export const REGIME_SCOPE = {
  not_measured: ["dealer_gamma", "breadth"],
  note: "Six indicators in four clusters. Dealer gamma and breadth are not measured.",
};

const BANDS_WORST_FIRST = ["red", "yellow", "green"] as const;

export function assessRegime(indicators: IndicatorRow[], tape: Tape, limits: Limits): Regime {
  const clusters = CLUSTERS.map((name) => clusterRow(name, indicators, tape, limits));
  const count = (test: (cluster: ClusterRow) => boolean): number => clusters.filter(test).length;
  const composite = {
    ranked: count(({ band }) => band !== "unranked"),
    red: count(({ band }) => band === "red"),
    yellow: count(({ band }) => band === "yellow"),
    eligible: count(({ eligible }) => eligible),
    impaired: count(({ impaired }) => impaired),
  };
  const [stage, reason] = stageOf(composite, tape, limits);
  const isWhole = composite.impaired === 0 && isSound(tape.quality);
  const readiness = stage === "data_quality" ? "blocked" : isWhole ? "ready" : "degraded";
  const severity = severityOf(stage, indicators, tape, limits);
  return { lifecycle: { stage, severity, readiness, reason }, composite, clusters, indicators, tape };
}

function clusterRow(name: Cluster, indicators: IndicatorRow[], tape: Tape, limits: Limits): ClusterRow {
  const own = indicators.filter(({ cluster }) => cluster === name);
  const reds = own.filter(({ band }) => band === "red");
  const isSeconded = indicators.some(({ cluster, eligibility }) => cluster !== name && eligibility.eligible);
  const isDemoted = reds.length === 1 && !isSeconded && !reds.some((row) => standsAlone(row, tape, limits));
  const worst = BANDS_WORST_FIRST.find((band) => own.some((row) => row.band === band)) ?? "unranked";
  return {
    name,
    band: isDemoted ? "yellow" : worst,
    eligible: !isDemoted && reds.some(({ eligibility }) => eligibility.eligible),
    impaired: own.some(({ status }) => status !== "ok"),
  };
}

/** HYG, the yen and VVIX often turn red for reasons of their own, so alone they count as yellow. */
function standsAlone({ name, reading }: IndicatorRow, tape: Tape, { vvix }: Limits): boolean {
  if (name !== "vvix") return name !== "hyg" && name !== "yen";
  return (
    atLeast(reading?.level ?? null, vvix.confirm) ||
    atLeast(tape.vix_change_pct, vvix.alone_vix_pct) ||
    atMost(tape.spy_change_pct, vvix.alone_spy_pct)
  );
}

function stageOf({ ranked, red, yellow, eligible, impaired }: Composite, tape: Tape, limits: Limits): [Stage, string] {
  const { spy_change_pct: spy, vix_change_pct: vix } = tape;
  const { spy_pct, vix_pct } = limits;
  const sharpFall = atMost(spy, spy_pct.panic);
  const stressedTape = atMost(spy, spy_pct.stress) || atLeast(vix, vix_pct.stress);
  const relief = atMost(vix, vix_pct.relief);
  const ladder: [boolean, Stage, string][] = [
    [ranked < limits.clusters_needed, "data_quality", `Only ${ranked} of the four clusters can be ranked.`],
    [impaired >= 2, "data_quality", `${impaired} clusters have an indicator that is missing or old.`],
    [eligible >= 3, "panic", `${eligible} clusters are confirmed red.`],
    [sharpFall && eligible >= 1, "panic", "SPY is falling sharply and a cluster is confirmed red."],
    [atMost(spy, spy_pct.crash), "panic", "SPY is crashing."],
    [eligible >= 2, "confirmed_stress", "Two clusters are confirmed red."],
    [eligible >= 1 && stressedTape, "confirmed_stress", "A cluster is confirmed red and today's move agrees."],
    [sharpFall && red + yellow >= 2, "confirmed_stress", "SPY is falling sharply and two clusters are not green."],
    [red >= 1, "early_warning", "A cluster is red."],
    [red + yellow >= 3, "early_warning", "Three clusters are not green."],
    [isTapeWarning(tape, limits), "early_warning", "SPY is down or VIX is up markedly today."],
    [yellow <= 1 && atLeast(spy, spy_pct.rally) && relief, "opportunity", "SPY is rallying and VIX is falling."],
    [
      yellow >= 1 && (atLeast(spy, spy_pct.steady) || relief),
      "stabilization",
      "The tape is improving with clusters still yellow.",
    ],
  ];
  const today = spy === null || vix === null ? "No move in SPY and VIX is known for today." : "The tape is calm.";
  const [, stage, reason] = ladder.find(([applies]) => applies) ?? [true, "quiet", `No cluster is red. ${today}`];
  return [stage, reason];
}

export function isTapeWarning(tape: Tape, { spy_pct, vix_pct }: Limits): boolean {
  return atMost(tape.spy_change_pct, spy_pct.warning) || atLeast(tape.vix_change_pct, vix_pct.warning);
}

/** Stress that only slow indicators show is a step less pressing than stress that the market shows today. */
function severityOf(
  stage: Stage,
  indicators: IndicatorRow[],
  tape: Tape,
  limits: Limits,
): Regime["lifecycle"]["severity"] {
  const term = indicators.find(({ name, status }) => name === "vix_term" && status === "ok");
  const isSupported = isTapeWarning(tape, limits) || (term?.reading?.ratio ?? 0) > 1;
  if (stage === "panic") return isSupported ? "urgent" : "act";
  if (stage === "confirmed_stress") return isSupported ? "act" : "watch";
  return stage === "early_warning" || stage === "data_quality" ? "watch" : "observe";
}
