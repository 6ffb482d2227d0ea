import type { Limits } from "../../../../desk/analysis/strategies/payoff.ts";
import type { Result } from "../../../../desk/answers/answers.ts";
import { amount, facts, pct, table, words } from "../table.ts";

export function account({
  base_currency,
  totals: { cushion, ...totals },
  currencies,
  pnl,
}: Result<"account">): string[] {
  return [
    `In ${base_currency ?? "an unknown base currency"}:\n${facts({
      ...Object.fromEntries(Object.entries(totals).map(([name, total]) => [words(name), amount(total)])),
      cushion: pct(cushion && cushion * 100),
      [`daily P&L (${words(pnl.status)})`]: amount(pnl.daily),
      "unrealized P&L": amount(pnl.unrealized),
    })}`,
    table(
      ["Currency", "Cash", "Net value", "Rate"],
      currencies.map((row) => [
        row.currency,
        amount(row.cash),
        amount(row.net_liquidation),
        amount(row.exchange_rate, 4),
      ]),
      "",
    ),
  ];
}

export function positions({
  stocks = [],
  options = [],
  other = [],
  by_underlying,
  portfolio,
  protection_coverage,
  base_currency,
}: Result<"positions">): string[] {
  return [
    table(
      ["Position", "Quantity", "Mark", "Value", "Unrealized", "In", "Delta"],
      [...stocks, ...options, ...other].map((row) => [
        row.label,
        row.quantity,
        amount(row.mark),
        amount(row.market_value, 0),
        amount(row.unrealized_pnl, 0),
        row.currency,
        amount(row.quote?.greeks?.delta),
      ]),
      "",
    ),
    table(
      ["Underlying", `Value ${base_currency}`, "Exposure", "Of account", "Day P&L"],
      by_underlying.map((row) => [
        row.symbol,
        amount(row.value_base, 0),
        amount(row.exposure_base, 0),
        pct(row.exposure_pct),
        amount(row.daily_pnl_base, 0),
      ]),
      "No positions are listed.",
    ),
    `Net exposure ${amount(portfolio.net_exposure_base, 0)}, gross ${amount(portfolio.gross_exposure_base, 0)}, on an account of ${amount(portfolio.net_liquidation, 0)}.`,
    table(
      ["Stops", "Held", "Protected", "State"],
      protection_coverage
        .filter(({ state }) => state !== "not_protectable")
        .map((row) => [row.label, row.held, row.protected, words(row.state)]),
      "",
    ),
  ];
}

export function strategies(result: Result<"strategies">): string[] {
  const limit = (value: Limits["max_loss"]): string => (value === "unlimited" ? value : amount(value, 0));
  const blocks = result.strategies.map((row) => {
    const crossings = row.breakevens?.map((price) => amount(price)).join(" and ") ?? "unknown";
    return [
      `${row.symbol}: ${[row.units && `${row.units} ×`, row.side, words(row.kind)].filter(Boolean).join(" ")}`,
      table(
        null,
        row.legs.map(({ quantity, label }) => ["", quantity > 0 ? `+${quantity}` : quantity, label]),
      ),
      `  Max loss ${limit(row.max_loss)}, max gain ${limit(row.max_gain)}, breakeven ${crossings || "none"} (${row.currency}, ${row.estimated ? "estimated for" : "on"} ${row.limits_on ?? "expiry"})`,
      row.reason && `  ${row.reason}`,
    ]
      .filter(Boolean)
      .join("\n");
  });
  return blocks.length > 0 ? blocks : ["No options are listed."];
}
