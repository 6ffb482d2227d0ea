import { isOpenAt } from "../../calendar/sessions.ts";
import { isOption } from "../broker/contracts.ts";
import type { Policy } from "../config/default-policy.ts";
import { atLeast, atMost, type Maybe, magnitude, product, sum } from "../numbers.ts";
import { isSound, minutesSince, type Quality } from "../quality.ts";
import { type Book, greeksCoverage, ofNlv, provenExposure } from "./book.ts";
import { isTapeWarning, type Regime } from "./regime/regime.ts";
import { SCENARIO_MODEL, type Scenario, scenariosOf, unpriced, worstCases } from "./scenarios.ts";

type Level = "urgent" | "act" | "watch";
type Confirmation = "blocked" | "confirmed" | "partial" | "none";
type Fit = "high" | "medium" | "unknown" | "low";
type Health = "ok" | "degraded" | "stale" | "failed";

export interface Signal {
  name: string;
  group: "margin" | "account_pnl" | "exposure" | "held_name";
  symbol: string | null;
  level: Level | "ok" | "unknown" | "not_due";
  /** In percent of net liquidation value. Where part of the data raised the signal, the least it can be. */
  observed: Maybe;
  thresholds: Partial<Record<Level, number>>;
}

export interface Stress {
  action: "confirm_inputs" | "defend" | "watch" | "rebalance" | "deploy" | "stand_down";
  severity: Level | "observe";
  market_confirmation: Confirmation;
  portfolio_fit: Fit;
  input_health: { overall: Health } & Record<"account" | "positions" | "greeks" | "regime", Health>;
  greeks_coverage_pct: Maybe;
  signals: Signal[];
  scenarios: Scenario[];
  scenario_model: string;
  /** The positions that leave the scenarios unknown. */
  not_repriced: string[];
}

const LEVELS = ["urgent", "act", "watch"] as const;
const HEALTH_WORST_FIRST = ["failed", "stale", "degraded"] as const;

/** Sets the account against thresholds and the market's state, and reprices it in each scenario. */
export function assessStress(book: Book, regime: Regime, policy: Policy): Stress {
  const confirmation = marketConfirmation(regime, policy.regime);
  const scenarios = scenariosOf(book);
  const signals = [
    ...accountSignals(book, policy.stress),
    ...exposureSignals(book, policy.stress, confirmation === "confirmed"),
    ...scenarioSignals(book, scenarios, policy.rules.scenario_loss),
  ];
  const health = inputHealth(book, regime, policy.stress);
  const fit = portfolioFit(signals);
  const worst = LEVELS.find((level) => signals.some((signal) => signal.level === level));
  const action = actionFor(confirmation, fit, health.overall, regime);
  return {
    action,
    severity: worst ?? (action === "stand_down" || action === "deploy" ? "observe" : "watch"),
    market_confirmation: confirmation,
    portfolio_fit: fit,
    input_health: health,
    greeks_coverage_pct: greeksCoverage(book),
    signals,
    scenarios,
    scenario_model: SCENARIO_MODEL,
    not_repriced: unpriced(book.positions).map(({ label }) => label),
  };
}

function marketConfirmation({ lifecycle, composite, tape }: Regime, limits: Policy["regime"]): Confirmation {
  if (lifecycle.stage === "data_quality") return "blocked";
  const { spy_change_pct: spy, vix_change_pct: vix } = tape;
  const fallLeads = atMost(spy, limits.spy_pct.stress) && atLeast(vix, limits.vix_pct.warning);
  const spikeLeads = atLeast(vix, limits.vix_pct.stress) && atMost(spy, limits.spy_pct.warning);
  if (composite.eligible >= 2 || fallLeads || spikeLeads) return "confirmed";
  const isWarning = composite.red >= 1 || composite.red + composite.yellow >= 3 || isTapeWarning(tape, limits);
  return isWarning ? "partial" : "none";
}

function portfolioFit(signals: Signal[]): Fit {
  const raised = signals.filter(({ level }) => LEVELS.some((name) => name === level));
  if (raised.some(({ group }) => group === "exposure" || group === "held_name")) return "high";
  if (raised.length > 0) return "medium";
  return signals.some(({ level }) => level === "unknown") ? "unknown" : "low";
}

function actionFor(market: Confirmation, fit: Fit, health: Health, regime: Regime): Stress["action"] {
  if (market === "blocked" || health === "failed" || health === "stale") return "confirm_inputs";
  if (market === "confirmed" && fit === "high" && health === "ok") return "defend";
  if (market !== "none" || fit === "medium") return "watch";
  if (fit === "high") return "rebalance";
  if (fit === "unknown" || health !== "ok") return "confirm_inputs";
  return regime.lifecycle.stage === "opportunity" ? "deploy" : "stand_down";
}

function accountSignals(book: Book, limits: Policy["stress"]): Signal[] {
  const totals = book.account?.totals;
  const canClear = isSound(book.quality.account);
  const cushion = (name: string, excess: Maybe = null): Signal => {
    const observed = ofNlv(excess, book);
    const level = LEVELS.find((step) => observed !== null && observed < limits.cushion[step]);
    const otherwise = canClear && observed !== null ? "ok" : "unknown";
    return { name, group: "margin", symbol: null, level: level ?? otherwise, observed, thresholds: limits.cushion };
  };
  const loss = ofNlv(product(book.pnl.daily, -1), book);
  const dailyLoss = rising("daily_loss", "account_pnl", loss, limits.daily_loss, book.pnl.status === "current");
  return [
    cushion("margin_cushion", totals?.excess_liquidity),
    cushion("look_ahead_cushion", totals?.look_ahead_excess_liquidity),
    book.pnl.status === "not_due" ? { ...dailyLoss, level: "not_due" } : dailyLoss,
  ];
}

function exposureSignals(book: Book, limits: Policy["stress"], isStressed: boolean): Signal[] {
  const { names } = book;
  const hasAll = isSound(book.quality.positions);
  const isMeasured = hasAll && names.every(({ exposure_base }) => exposure_base !== null);
  const tiers = ({ watch, stressed_act, stressed_urgent }: typeof limits.net_delta): Signal["thresholds"] =>
    isStressed ? { act: stressed_act, urgent: stressed_urgent } : { watch };
  const share = (amount: Maybe): Maybe => (book.account ? ofNlv(amount, book) : null);
  const net = {
    exposure_low: sum(names.map((name) => name.exposure_low)),
    exposure_high: sum(names.map((name) => name.exposure_high)),
  };
  const { days, ...expiringTiers } = limits.expiring_delta;
  const expiring = book.positions
    .filter((leg) => isOption(leg) && (leg.dte ?? 0) <= days)
    .map((leg) => magnitude(leg.exposure_base));
  const expiringKnown = expiring.filter((amount) => amount !== null);
  const gross = book.account?.totals.gross_position_value ?? null;

  const perName = names.flatMap((name): Signal[] => {
    const size = rising(
      "single_name",
      "exposure",
      share(provenExposure(name)),
      limits.single_name,
      name.exposure_base !== null,
    );
    const loss = rising("name_loss", "held_name", share(product(name.daily_pnl_base, -1)), limits.name_loss, true);
    const isLossDue = loss.level !== "unknown" || isOpenAt("us", book.now);
    return [size, ...(isLossDue ? [loss] : [])].map((signal) => ({ ...signal, symbol: name.symbol }));
  });
  return [
    rising("gross_exposure", "exposure", share(gross), tiers(limits.gross_exposure), isSound(book.quality.account)),
    rising("net_delta", "exposure", share(provenExposure(net)), tiers(limits.net_delta), isMeasured),
    rising("gross_delta", "exposure", share(sum(names.map(provenExposure))), tiers(limits.gross_delta), isMeasured),
    rising("expiring_delta", "exposure", share(sum(expiringKnown)), expiringTiers, hasAll && !expiring.includes(null)),
    ...perName.filter(({ level }) => level !== "ok"),
  ];
}

function scenarioSignals(book: Book, scenarios: Scenario[], limits: Policy["rules"]["scenario_loss"]): Signal[] {
  const worst = worstCases(scenarios);
  return (["any_move", "within_10"] as const).map((range) => {
    const loss = ofNlv(product(worst[range]?.pnl_base ?? null, -1), book);
    return rising(`scenario_loss_${range}`, "exposure", loss, limits[range], isSound(book.quality.positions));
  });
}

/** A signal where higher is worse. Part of the data can raise it, and only all of it can clear it. */
function rising(
  name: string,
  group: Signal["group"],
  observed: Maybe,
  thresholds: Signal["thresholds"],
  canClear: boolean,
): Signal {
  const raised = LEVELS.find((step) => atLeast(observed, thresholds[step] ?? Infinity));
  const level = raised ?? (canClear && observed !== null ? "ok" : "unknown");
  return { name, group, symbol: null, level, observed: level === "unknown" ? null : observed, thresholds };
}

function inputHealth(book: Book, regime: Regime, limits: Policy["stress"]): Stress["input_health"] {
  const allowed = limits.stale_minutes[isOpenAt("us", book.now) ? "in_session" : "outside"];
  const healthOf = (quality: Quality): Health => {
    if (quality.availability === "unavailable") return "failed";
    if (minutesSince(quality.as_of, book.now) > allowed) return "stale";
    return isSound(quality) ? "ok" : "degraded";
  };
  const parts = {
    account: healthOf(book.quality.account),
    positions: healthOf(book.quality.positions),
    greeks: (greeksCoverage(book) ?? 100) < limits.greeks_coverage_pct ? "degraded" : "ok",
    regime: ({ ready: "ok", degraded: "degraded", blocked: "failed" } as const)[regime.lifecycle.readiness],
  } as const;
  return { overall: HEALTH_WORST_FIRST.find((health) => Object.values(parts).includes(health)) ?? "ok", ...parts };
}
