import type { Blocker } from "../../../../desk/analysis/blockers.ts";
import { signed } from "../../../../desk/analysis/scenarios.ts";
import type { Result } from "../../../../desk/answers/answers.ts";
import { groupBy, unique } from "../../../../desk/collections.ts";
import { amount, facts, pct, table, words } from "../table.ts";

export function stress({
  action,
  severity,
  market_confirmation,
  portfolio_fit,
  input_health,
  regime,
  signals,
  scenarios,
  scenario_model,
  not_repriced,
}: Result<"stress">): string[] {
  const rows = signals.map(({ name, symbol, level, observed, thresholds }) => [
    `${words(name)} ${symbol ?? ""}`,
    words(level),
    pct(observed),
    Object.entries(thresholds)
      .map((pair) => pair.join(" "))
      .join(", "),
  ]);
  return [
    `${words(action).toUpperCase()} (${severity})`,
    facts({
      Regime: words(regime.stage),
      "Market confirmation": market_confirmation,
      "Portfolio fit": portfolio_fit,
      Inputs: input_health.overall,
    }),
    table(["Signal", "Level", "Of account", "Thresholds"], rows),
    table(
      ["Prices", ...unique(scenarios.map(({ volatility }) => `Volatility ${signed(volatility)}`))],
      [...groupBy(scenarios, ({ move }) => move)].map(([move, cells]) => [
        `${signed(move)}%`,
        ...cells.map(({ pnl_base }) => amount(pnl_base, 0)),
      ]),
    ),
    not_repriced.length > 0 ? `Unknown, for lack of a price, volatility or rate: ${not_repriced.join(", ")}.` : "",
    scenario_model,
  ];
}

export function rules(result: Result<"rules">): string[] {
  const rows = result.rules.map(({ number, id, status, evidence }) => [words(status), number, words(id), evidence]);
  const offenders = result.rules.flatMap(({ number, offenders, unit }) =>
    offenders.map((row) => [row.label, number, row.level, amount(row.observed), unit]),
  );
  return [
    table(["Status", "#", "Rule", "Evidence"], rows),
    table(["Offender", "#", "Level", "Observed", ""], offenders, ""),
  ];
}

export function proposals(result: Result<"proposals">): string[] {
  const rows = result.proposals.map((row) => [
    words(row.kind),
    row.side,
    row.quantity,
    row.label,
    row.state,
    row.reason,
  ]);
  return [
    table(["Proposal", "Side", "Quantity", "Contract", "State", "Why"], rows, "Nothing is proposed."),
    blockerLines(result.proposals),
  ];
}

export function opportunities(result: Result<"opportunities">): string[] {
  const rows = result.opportunities.map((row) => [
    row.label,
    row.contracts,
    amount(row.intrinsic),
    amount(row.option_bid),
    amount(row.gain),
    `${row.shares_before} to ${row.shares_after}`,
    row.state,
  ]);
  return [
    table(["Option", "Contracts", "Intrinsic", "Bid", "Gain", "Shares", "State"], rows, "None was found."),
    blockerLines(result.opportunities),
    result.not_assessed.length > 0 ? `Not assessed, for lack of a price: ${result.not_assessed.join(", ")}.` : "",
  ];
}

function blockerLines(rows: { label: string; blockers: Blocker[] }[]): string {
  return rows
    .flatMap(({ label, blockers }) => blockers.map(({ message, action }) => `${label}: ${message} ${action}`))
    .join("\n");
}
