import { addDays } from "../../calendar/dates.ts";
import { describeCalendar } from "../../calendar/describe.ts";
import type { Session } from "../../calendar/sessions.ts";
import { type Book, type DailyPnl, ofNlv, type Position, spreadKey } from "../analysis/book.ts";
import type { Earnings } from "../analysis/earnings.ts";
import { netGreeks } from "../analysis/greeks.ts";
import { hedgeLegs } from "../analysis/hedges.ts";
import type { Proposal } from "../analysis/proposals.ts";
import type { Regime } from "../analysis/regime/regime.ts";
import { OF_NLV } from "../analysis/rules/rule.ts";
import type { RuleRow } from "../analysis/rules/rulebook.ts";
import { assessStress, type Stress } from "../analysis/stress.ts";
import { isOption } from "../broker/contracts.ts";
import type { Scope } from "../broker/gateway.ts";
import { groupBy, mapValues } from "../collections.ts";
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
import { type Standing, standingOf, type Week, weekAhead } from "./brief-lead.ts";
import { observeBook, observeMarket, observeOrders } from "./observe.ts";
import { proposalsFor, regimeQuality, verdictsOn } from "./risk.ts";
import { type RuleChanges, ruleChanges } from "./verdicts.ts";

type Rows = Record<string, Observed<unknown>>;

interface Premium {
  premium_base: Maybe;
  /** The part that was sold, if any. It can lose far more than itself. */
  short_base?: number;
  premium_pct: Maybe;
  daily_theta_base: Maybe;
}

export interface Brief extends Answer {
  scope: Scope | null;
  base_currency: string | null;
  lead: Observed<Standing & Week>;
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
    proposals: Observed<
      (Pick<Proposal, "key" | "kind" | "state" | "label" | "side" | "quantity"> & { leaves_pct?: Maybe })[]
    >;
  };
}

const NOT_MEASURED = unavailable("none", { code: "not_measured", message: "Not measured." });
/** Later earnings are listed only where an option is held through them. A warning names those not known. */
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
  const [verdicts, proposals, week] = await Promise.all([
    verdictsOn(desk, book, regime),
    features.proposals ? proposalsFor(desk, book, orders) : null,
    weekAhead(desk, book),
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
  const attribution = book.names.map(({ symbol, daily_pnl_base }) => ({
    symbol,
    daily_pnl_base: rounded(daily_pnl_base, 2),
  }));
  const hedges = hedgeLegs(book, limits.hedge_symbols).filter(isOption);
  const others = book.positions.filter((leg) => isOption(leg) && !hedges.includes(leg));
  const isAhead = (symbol: string, { date }: Earnings): boolean =>
    date !== null &&
    (date <= addDays(book.today, EARNINGS_AHEAD_DAYS) ||
      book.positions.some((leg) => leg.symbol === symbol && (leg.expiry ?? "") >= date));
  const rows: Pick<Brief, "review" | "ready"> = {
    review: {
      session_pnl: sessionPnl(book),
      attribution: held(
        attribution.sort((a, b) => Math.abs(b.daily_pnl_base ?? 0) - Math.abs(a.daily_pnl_base ?? 0)),
        ...attribution.flatMap(gapsIn),
      ),
      rules: held(
        verdicts.rules
          .filter(({ status }) => status !== "pass" && status !== "not_evaluated")
          .map(({ id, status, evidence }) => ({ id, status, evidence: evidence.replace(OF_NLV, "% of NLV") })),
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
      premium_at_risk: measured(premiumIn(others, book)),
      hedge_cost: measured(premiumIn(hedges, book)),
      proposals: proposals
        ? held(
            proposals.map(({ key, kind, state, label, side, quantity, figures }) => ({
              key,
              kind,
              state,
              label,
              side,
              quantity,
              leaves_pct:
                (figures.uncapped_quantity ?? 0) > (quantity ?? 0)
                  ? rounded(figures.share_after_pct ?? null)
                  : undefined,
            })),
            orders.quality,
          )
        : PROPOSALS_OFF,
    },
  };
  const standing = standingOf(book, scenarios);
  const warnings = warningsAbout({ ...verdicts.input_health, orders: orders.quality });
  return {
    scope: book.account?.scope ?? null,
    base_currency: book.account?.base_currency ?? null,
    lead: terse(held({ ...standing, ...week }, ...gapsIn(standing)), warnings),
    ...(mapValues(rows, (part) => mapValues(part as Rows, (row) => terse(row, warnings))) as typeof rows),
    warning_details: warnings,
  };
}

/** An agent pays for every token of the brief, so times are to the second and a warning's text is given once. */
function terse<Value>({ value, quality }: Observed<Value>, warnings: Reason[]): Observed<Value> {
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

/** Each spread counts for what it is worth net, whether it was bought or sold. */
function premiumIn(options: Position[], book: Book): Premium {
  const values = [...groupBy(options, spreadKey).values()].map((legs) => sum(legs.map(({ value_base }) => value_base)));
  const premium = sum(values.map(magnitude));
  const short = magnitude(sum(values.filter((value) => (value ?? 0) < 0)));
  return {
    premium_base: rounded(premium, 2),
    short_base: short ? rounded(short, 2) : undefined,
    premium_pct: rounded(ofNlv(premium, book), 2),
    daily_theta_base: rounded(netGreeks(options).theta, 2),
  };
}

function gapsIn(figures: object): Quality[] {
  const missing = unavailable("gateway", { code: "values_missing", message: "The gateway did not send every figure." });
  return Object.values(figures).includes(null) ? [missing.quality] : [];
}
