import { REGIME_SCOPE, type Regime } from "../analysis/regime/regime.ts";
import type { IndicatorRow } from "../analysis/regime/rows.ts";
import { type TechnicalRow, technicalRow } from "../analysis/technical.ts";
import { listed, type Target } from "../broker/contracts.ts";
import { mapValues, unique } from "../collections.ts";
import type { Desk } from "../daemon/desk.ts";
import { FEEDS, type Feed, type FeedContent } from "../macro/feeds.ts";
import { type MacroOverview, macroOverview } from "../macro/overview.ts";
import type { Published } from "../public/public-sources.ts";
import { type Quality, warningsAbout } from "../quality.ts";
import type { Input } from "../tools/inputs.ts";
import type { Answer } from "./answer.ts";
import { observeMarket } from "./observe.ts";

export async function technical(
  desk: Desk,
  input: Input<"technical">,
): Promise<Answer & { benchmark: string; rows: TechnicalRow[] }> {
  const { market, lookback_days: lookbackDays } = input;
  const targetFor = (symbol: string): Target => {
    const usual = market === "de" ? { ...listed(symbol, "EUR"), primaryExch: "IBIS" } : listed(symbol);
    return {
      ...usual,
      exchange: input.exchange ?? usual.exchange,
      primaryExch: input.primary_exchange ?? usual.primaryExch,
      currency: input.currency ?? usual.currency,
    };
  };
  const [benchmark, histories] = await Promise.all([
    desk.history.read(listed(input.benchmark), lookbackDays),
    Promise.all(
      unique(input.symbols).map(
        async (symbol) => [symbol, await desk.history.read(targetFor(symbol), lookbackDays)] as const,
      ),
    ),
  ]);
  if (histories.every(([, { value }]) => value === null)) await desk.gateway.market();
  return {
    benchmark: input.benchmark,
    rows: histories.map(([symbol, history]) =>
      technicalRow(symbol, history, { benchmark, market, lookbackDays, now: desk.now() }),
    ),
    warning_details: warningsAbout({
      benchmark: benchmark.quality,
      ...Object.fromEntries(histories.map(([symbol, { quality }]) => [symbol, quality])),
    }),
  };
}

type MonitorRow = Pick<
  IndicatorRow,
  "name" | "status" | "cluster" | "band" | "as_of" | "reading" | "thresholds" | "eligibility" | "freshness_class"
>;

export interface RegimeAnswer
  extends Answer,
    Pick<Regime, "lifecycle" | "composite">,
    Partial<Pick<Regime, "clusters" | "tape">> {
  scope: typeof REGIME_SCOPE;
  indicators: MonitorRow[];
  source_health: Record<string, Quality>;
}

export async function regime(desk: Desk, { view, include_profiles }: Input<"regime">): Promise<RegimeAnswer> {
  const { regime: assessed, series } = await observeMarket(desk);
  const { lifecycle, composite, clusters, tape } = assessed;
  const source_health = mapValues(series, ({ quality }) => quality);
  const common = {
    lifecycle,
    composite,
    scope: REGIME_SCOPE,
    source_health,
    warning_details: warningsAbout({ ...source_health, tape: tape.quality }),
  };
  if (view === "full") {
    return {
      ...common,
      clusters,
      tape,
      indicators: assessed.indicators.map((row) => ({ ...row, profile: include_profiles ? row.profile : undefined })),
    };
  }
  return {
    ...common,
    indicators: assessed.indicators.map(({ title, sessions_deep, sources, problem, profile, ...kept }) => kept),
  };
}

export async function macro(desk: Desk, window: Input<"macro">): Promise<Answer & MacroOverview> {
  const readings = await Promise.all(
    FEEDS.map(async (feed): Promise<[Feed, Published<FeedContent>]> => [feed, await desk.published.read(feed)]),
  );
  return {
    ...macroOverview(readings, window, desk.now()),
    warning_details: warningsAbout(Object.fromEntries(readings.map(([{ id }, { quality }]) => [id, quality]))),
  };
}
