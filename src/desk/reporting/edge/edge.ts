import { addDays } from "../../../calendar/dates.ts";
import { ToolError } from "../../../tools/tool.ts";
import type { Point } from "../../analysis/regime/series.ts";
import { groupBy, later } from "../../collections.ts";
import type { Policy } from "../../config/default-policy.ts";
import { atLeast, type Maybe, magnitude, median, percent, percentChange, sum } from "../../numbers.ts";
import { type Span, spansOf } from "../extents.ts";
import type { AccountRecord } from "../statement-store.ts";
import { type AccountPnl, accountPnl } from "./account-pnl.ts";
import { type Action, changesIn } from "./changes.ts";
import { type OptionResult, type OptionResults, optionResults } from "./options.ts";
import { ratesFrom } from "./rates.ts";
import { type Exclusion, type Scored, score } from "./score.ts";

type Limits = Policy["edge"];

export interface EdgeQuery {
  window: "90d" | "365d";
  horizon_sessions?: number;
  limit: number;
  change_id?: string;
  option_id?: string;
}

export interface Closes {
  byContract: ReadonlyMap<number, Point[]>;
  context: Record<string, Point[]>;
}

export interface ActionSummary {
  action: Action;
  observations: number;
  total: number;
  median: Maybe;
}

export interface Edge {
  window: Span;
  base_currency: string | null;
  account_pnl: AccountPnl;
  horizon_sessions: number;
  horizon_basis: "asked" | "longest_with_enough" | "too_few_scored";
  coverage: { changes: number; eligible: number; scored: number; excluded: Partial<Record<Exclusion, number>> };
  actions: ActionSummary[];
  /** `note` explains a total and a median that point opposite ways. */
  headline: (ActionSummary & { note: string | null }) | null;
  findings: Scored[];
  options: Omit<OptionResults, "contracts"> & { contracts: Omit<OptionResult, "activity">[]; truncated: boolean };
  /** How the market moved over the window, in percent. It explains nothing and adjusts nothing. */
  market_context: Record<string, Maybe>;
  /** The change asked for, at each horizon. */
  change?: Scored[];
  option?: OptionResult;
}

const HORIZONS = [20, 5, 1];

/** The window ends with the statements, and is cut to where they begin. */
export function reviewEdge(record: AccountRecord, closes: Closes, query: EdgeQuery, limits: Limits): Edge {
  const spans = spansOf(record.extents);
  const to = spans.at(-1)?.to ?? "";
  const window = { from: later(addDays(to, 1 - Number.parseInt(query.window, 10)), spans[0]?.from ?? to), to };
  const evidence = { record, rates: ratesFrom(record.ledger, limits.max_fx_age_days), closes: closes.byContract };
  const changes = changesIn(record).filter(({ date }) => (date || to) >= window.from);
  const scoredAt = (horizon: number): Scored[] => changes.map((change) => score(change, horizon, evidence));

  const longest = query.horizon_sessions ?? HORIZONS.find((horizon) => isEnough(scoredAt(horizon), limits));
  const rows = scoredAt(longest ?? 1);
  const pnl = accountPnl(record, window);
  const isMaterial = (amount: Maybe, bound: number): boolean =>
    atLeast(percent(magnitude(amount), pnl.starting_equity), bound);
  const actions = actionSummaries(rows);
  const { headline, finding } = limits;
  const leading = actions.find(
    (row) =>
      row.observations >= limits.min_observations &&
      isMaterial(row.total, headline.total_pct) &&
      isMaterial(row.median, headline.median_pct),
  );
  const { contracts, ...optionTotals } = optionResults(record, window);
  const change = query.change_id === undefined ? undefined : found(changes, query.change_id, "change");
  return {
    window,
    base_currency: evidence.rates.base,
    account_pnl: pnl,
    horizon_sessions: longest ?? 1,
    horizon_basis: query.horizon_sessions ? "asked" : longest ? "longest_with_enough" : "too_few_scored",
    coverage: coverageOf(rows),
    actions,
    headline: leading ? { ...leading, note: disagreementIn(leading, rows) } : null,
    findings: rows
      .filter(
        ({ notional, impact }) => isMaterial(notional, finding.notional_pct) && isMaterial(impact, finding.impact_pct),
      )
      .sort((a, b) => Math.abs(b.impact_pct ?? 0) - Math.abs(a.impact_pct ?? 0))
      .slice(0, query.limit),
    options: {
      ...optionTotals,
      contracts: contracts.slice(0, query.limit).map(({ activity, ...rest }) => rest),
      truncated: contracts.length > query.limit,
    },
    market_context: Object.fromEntries(
      Object.entries(closes.context).map(([symbol, series]) => [symbol, moveOver(series, window)]),
    ),
    change: change && HORIZONS.map((horizon) => score(change, horizon, evidence)),
    option: query.option_id === undefined ? undefined : found(contracts, query.option_id, "option"),
  };
}

function coverageOf(rows: Scored[]): Edge["coverage"] {
  const reasons = groupBy(
    rows.flatMap(({ excluded }) => excluded ?? []),
    (reason) => reason,
  );
  return {
    changes: rows.length,
    eligible: rows.filter(({ excluded }) => excluded !== "unsupported_asset").length,
    scored: rows.filter(({ excluded }) => excluded === null).length,
    excluded: Object.fromEntries([...reasons].map(([reason, { length }]) => [reason, length])),
  };
}

function isEnough(rows: Scored[], limits: Limits): boolean {
  const { scored, eligible } = coverageOf(rows);
  return (
    atLeast(percent(scored, eligible), limits.min_scored_pct) &&
    actionSummaries(rows).some(({ observations }) => observations >= limits.min_observations)
  );
}

/** The largest total first, gain or loss. */
function actionSummaries(rows: Scored[]): ActionSummary[] {
  const scored = rows.flatMap(({ action, impact }) => (action && impact !== null ? { action, impact } : []));
  return [...groupBy(scored, ({ action }) => action)]
    .map(([action, own]) => {
      const impacts = own.map(({ impact }) => impact);
      return { action, observations: own.length, total: sum(impacts), median: median(impacts) };
    })
    .sort((a, b) => Math.abs(b.total) - Math.abs(a.total));
}

function disagreementIn({ action, observations, total, median }: ActionSummary, rows: Scored[]): string | null {
  if (total * (median ?? 0) >= 0) return null;
  const outliers = rows
    .filter((row) => row.action === action && (row.impact ?? 0) * total > 0)
    .sort((a, b) => Math.abs(b.impact ?? 0) - Math.abs(a.impact ?? 0));
  const [typical, few] = total < 0 ? ["gained", "lost"] : ["lost", "gained"];
  return `The typical ${action} ${typical}, but ${outliers.length} of ${observations} ${few} more than the rest ${typical}. The largest is ${outliers[0]?.id} in ${outliers[0]?.symbol}.`;
}

function moveOver(series: Point[], { from, to }: Span): Maybe {
  const closeBy = (day: string): Maybe =>
    series.findLast(({ date }) => date <= day && date >= addDays(day, -5))?.value ?? null;
  return percentChange(closeBy(addDays(from, -1)), closeBy(to));
}

function found<Item extends { id: string }>(items: Item[], id: string, what: string): Item {
  const item = items.find((candidate) => candidate.id === id);
  if (item) return item;
  throw new ToolError(
    `${what}_not_found`,
    `This window has no ${what} ${id}. Take an id from a result for the same window.`,
  );
}
