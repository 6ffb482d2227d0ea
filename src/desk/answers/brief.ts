import { addDays } from "../../calendar/dates.ts";
import { describeCalendar } from "../../calendar/describe.ts";
import type { Session } from "../../calendar/sessions.ts";
import { type Book, type DailyPnl, ofNlv, type Position } from "../analysis/book.ts";
import type { Earnings } from "../analysis/earnings.ts";
import type { Proposal } from "../analysis/proposals.ts";
import { netGreeks } from "../analysis/greeks.ts";
import { hedgeLegs } from "../analysis/hedges.ts";
import { isOption } from "../broker/contracts.ts";
import { mapValues } from "../collections.ts";
import { type Standing, standingOf, weeksReleases } from "./brief-lead.ts";
import type { Regime } from "../analysis/regime/regime.ts";
import type { RuleRow } from "../analysis/rules/rulebook.ts";
import { assessStress, type Stress } from "../analysis/stress.ts";
import type { Scope } from "../broker/gateway.ts";
import type { Desk } from "../daemon/desk.ts";
import { type Maybe, magnitude, rounded, sum } from "../numbers.ts";
import type { JournalOrder } from "../orders/journal-order.ts";
import {
  current,
  isSound,
  type Observed,
  partial,
  type Quality,
  type Reason,
  stale,
  unavailable,
  warningsAbout,
} from "../quality.ts";
import type { Answer } from "./answer.ts";
import { observeBook, observeMarket, observeOrders } from "./observe.ts";
import { proposalsFor, regimeQuality, verdictsOn } from "./risk.ts";
import { type RuleChanges, ruleChanges } from "./verdicts.ts";

type Rows = Record<string, Observed<unknown>>;

interface Premium {
  premium_base: Maybe;
  premium_pct: Maybe;
  daily_theta_base: Maybe;
}

export interface Brief extends Answer {
  scope: Scope | null;
  base_currency: string | null;
  lead: { risk: Observed<Standing>; releases: Observed<string[]> };
  review: {
    session_pnl: Observed<DailyPnl & { daily_pct: Maybe }>;
    attribution: Observed<{ symbol: string; daily_pnl_base: Maybe }[]>;
    rules: Observed<Pick<RuleRow, "id" | "status" | "evidence">[]>;
    rule_changes: Observed<RuleChanges>;
    working_orders: Observed<
      (Pick<JournalOrder, "id" | "state" | "action" | "order_type" | "remaining"> & { label: string })[]
    >;
  };
  ready: {
    regime: Observed<Regime["lifecycle"]>;
    breadth: Observed<never>;
    gamma: Observed<never>;
    stress: Observed<Pick<Stress, "action" | "severity" | "market_confirmation" | "portfolio_fit">>;
    session: Observed<Session & { is_open: boolean; next_open: string | null }>;
    held_name_events: Observed<({ symbol: string } & Earnings)[]>;
    premium_at_risk: Observed<Premium>;
    hedge_cost: Observed<Premium>;
    proposals: Observed<(Pick<Proposal, "key" | "kind" | "state" | "label" | "side" | "quantity"> & { leaves_pct?: Maybe })[]>;
  };
}

const NOT_MEASURED = unavailable("none", { code: "not_measured", message: "Not measured." });
/** Later earnings are listed only where an option is held through them. */
const EARNINGS_AHEAD_DAYS = 30;
const NO_BASELINE = unavailable("rules", {
  code: "no_baseline",
  message: "No earlier day is recorded.",
});
const PROPOSALS_OFF = unavailable("proposals", {
  code: "feature_off",
  message: "The owner has switched off proposals.",
});

/** Composes the other tools' results from one reading. It answers with the gateway down, row by row. */
export async function brief(desk: Desk): Promise<Brief> {
  const [book, { regime }, orders] = await Promise.all([observeBook(desk), observeMarket(desk), observeOrders(desk)]);
  const { features, rules: limits } = desk.policy;
  const [verdicts, proposals, releases] = await Promise.all([
    verdictsOn(desk, book, regime),
    features.proposals ? proposalsFor(desk, book, orders) : null,
    weeksReleases(desk, book),
  ]);
  const changes = await ruleChanges(desk, book, verdicts.rules);
  const { action, severity, market_confirmation, portfolio_fit, scenarios } = assessStress(book, regime, desk.policy);
  const { session, is_open, next_open } = describeCalendar({ market: "us", days: 1 }, book.now);
  const market = regimeQuality(regime, book.now);

  /** A row about the holdings is no better than they are, or than what else it needed. */
  const held = <Value>(value: Value, ...others: Quality[]): Observed<Value> => {
    const { positions } = book.quality;
    const reason = isSound(positions) && others.find((other) => !isSound(other))?.reason;
    return { value: book.account && value, quality: reason ? partial(positions, reason) : positions };
  };
  const measured = <Value extends object>(value: Value): Observed<Value> => held(value, ...gapsIn(value));
  const attribution = book.names.map(({ symbol, daily_pnl_base }) => ({ symbol, daily_pnl_base }));
  const hedges = hedgeLegs(book, limits.hedge_symbols).filter(isOption);
  const others = book.positions.filter((leg) => isOption(leg) && !hedges.includes(leg));
  const isAhead = (symbol: string, { status, date }: Earnings): boolean =>
    date === null
      ? status !== "none"
      : date <= addDays(book.today, EARNINGS_AHEAD_DAYS) ||
        book.positions.some((leg) => leg.symbol === symbol && (leg.expiry ?? "") >= date);
  const rows: Pick<Brief, "lead" | "review" | "ready"> = {
    lead: { risk: measured(standingOf(book, scenarios)), releases },
    review: {
      session_pnl: sessionPnl(book),
      attribution: held(
        attribution.sort((a, b) => Math.abs(b.daily_pnl_base ?? 0) - Math.abs(a.daily_pnl_base ?? 0)),
        ...attribution.flatMap(gapsIn),
      ),
      rules: held(
        verdicts.rules
          .filter(({ status }) => status !== "pass" && status !== "not_evaluated")
          .map(({ id, status, evidence }) => ({ id, status, evidence })),
        ...Object.values(verdicts.input_health),
      ),
      rule_changes: changes ? held(changes) : NO_BASELINE,
      working_orders: {
        value:
          orders.value?.map(({ id, state, action, order_type, remaining, instrument }) => ({
            id,
            state,
            action,
            order_type,
            remaining,
            label: instrument.label,
          })) ?? null,
        quality: orders.quality,
      },
    },
    ready: {
      regime: { value: regime.lifecycle, quality: market },
      breadth: NOT_MEASURED,
      gamma: NOT_MEASURED,
      stress: held({ action, severity, market_confirmation, portfolio_fit }, market),
      session: { value: { ...session, is_open, next_open }, quality: current("calendar", book.now.toISOString()) },
      held_name_events: held(
        Object.entries(verdicts.earnings).flatMap(([symbol, next]) =>
          isAhead(symbol, next) ? { symbol, ...next } : [],
        ),
        verdicts.input_health.earnings,
      ),
      premium_at_risk: measured(premiumIn(others, book, magnitude)),
      hedge_cost: measured(premiumIn(hedges, book, (value) => value)),
      proposals: proposals
        ? held(
            proposals.map(({ key, kind, state, label, side, quantity, figures }) => ({
              key,
              kind,
              state,
              label,
              side,
              quantity,
              leaves_pct: (figures.uncapped_quantity ?? 0) > (quantity ?? 0) ? rounded(figures.share_after_pct ?? null) : undefined,
            })),
            orders.quality,
          )
        : PROPOSALS_OFF,
    },
  };
  const warnings = warningsAbout({ ...verdicts.input_health, orders: orders.quality });
  return {
    scope: book.account?.scope ?? null,
    base_currency: book.account?.base_currency ?? null,
    ...(mapValues(rows, (part) => mapValues(part as Rows, (row) => terse(row, warnings))) as typeof rows),
    warning_details: warnings,
  };
}

/** An agent pays for every token of the brief, so times are to the second and a warning's text is given once. */
function terse({ value, quality }: Observed<unknown>, warnings: Reason[]): Observed<unknown> {
  const { as_of, reason } = quality;
  const isTold = reason && warnings.some(({ message }) => message === reason.message);
  return {
    value,
    quality: {
      ...quality,
      as_of: as_of?.replace(/\.\d+Z$/, "Z") ?? null,
      reason: isTold ? { ...reason, message: "See warning_details." } : reason,
    },
  };
}

function sessionPnl(book: Book): Brief["review"]["session_pnl"] {
  const { pnl, quality } = book;
  if (!book.account) return { value: null, quality: quality.account };
  const value = { ...pnl, daily_pct: rounded(ofNlv(pnl.daily, book), 2) };
  const reason = { code: `pnl_${pnl.status}`, message: "The gateway has sent no P&L for this session." };
  if (pnl.daily === null) return { ...unavailable("gateway", reason), value };
  const observed = { ...quality.account, as_of: pnl.as_of };
  return { value, quality: pnl.status === "current" ? observed : stale(observed, quality.account.reason ?? reason) };
}

function premiumIn(options: Position[], book: Book, counted: (value: Maybe) => Maybe): Premium {
  const premium = sum(options.map(({ value_base }) => counted(value_base)));
  return {
    premium_base: rounded(premium, 2),
    premium_pct: rounded(ofNlv(premium, book), 2),
    daily_theta_base: rounded(netGreeks(options).theta, 2),
  };
}

function gapsIn(figures: object): Quality[] {
  const missing = unavailable("gateway", { code: "values_missing", message: "The gateway did not send every figure." });
  return Object.values(figures).includes(null) ? [missing.quality] : [];
}
