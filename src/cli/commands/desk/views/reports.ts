import type { Result } from "../../../../desk/answers/answers.ts";
import type { Scored } from "../../../../desk/reporting/edge/score.ts";
import { amount, facts, pct, table, words } from "../table.ts";

export function reporting({ state, reason, account, coverage, sections, web_service }: Result<"reporting">): string[] {
  return [
    `${words(state).toUpperCase()}. ${reason}`,
    facts({
      Account: account,
      Covers: coverage.map(({ from, to }) => `${from} to ${to}`).join(", ") || null,
      "Web service": web_service ? (web_service.failure?.message ?? "set up") : "not set up",
    }),
    table(
      ["Section", "State", "Missing fields"],
      sections.map((row) => [
        row.required ? row.name : `${row.name} (optional)`,
        row.state,
        row.missing_fields.join(", "),
      ]),
      "",
    ),
  ];
}

export function edge(result: Result<"edge">): string[] {
  const { window, account_pnl: pnl, coverage, headline, options, option } = result;
  const excluded = Object.entries(coverage.excluded).map(([reason, count]) => `${count} ${words(reason)}`);
  return [
    `${result.account}, ${window.from} to ${window.to}, in ${result.base_currency ?? "the base currency"}`,
    facts({
      [`Equity on ${pnl.from ?? "the first day"}`]: amount(pnl.starting_equity),
      "Paid in, net": amount(pnl.external_flows),
      "Account P&L": amount(pnl.pnl),
      [`Equity on ${pnl.to ?? "the last day"}`]: amount(pnl.ending_equity),
    }),
    pnl.missing ? `Account P&L needs: ${pnl.missing}` : "",
    `Against doing nothing, at a ${result.horizon_sessions}-session horizon: ${coverage.scored} of ${coverage.eligible} stock changes scored.${excluded.length > 0 ? `\nLeft out: ${excluded.join(", ")}.` : ""}`,
    table(
      ["Action", "Times", "Total", "Median", ""],
      result.actions.map((row) => [
        row.action,
        row.observations,
        amount(row.total),
        amount(row.median),
        row.action === headline?.action ? "headline" : "",
      ]),
      "",
    ),
    headline?.note ?? "",
    changeTable(result.change ?? result.findings),
    `Options realized ${amount(options.realized_pnl)}. Separately, those open on ${options.open_as_of ?? "an unknown date"} stood at ${amount(options.open_pnl)}.`,
    option
      ? table(
          [option.label ?? option.id, "What", "Quantity", "Price"],
          option.activity.map((row) => [row.date, row.what, row.quantity, amount(row.price)]),
        )
      : table(
          ["Id", "Option", "Realized", "Open"],
          options.contracts.map((row) => [row.id, row.label, amount(row.realized_pnl), amount(row.open_pnl)]),
          "",
        ),
    `For context: ${Object.entries(result.market_context)
      .map(([symbol, move]) => `${symbol} ${pct(move)}`)
      .join(", ")}.`,
  ];
}

function changeTable(changes: Scored[]): string {
  const rows = changes.map((row) => [
    row.id,
    row.symbol,
    row.action,
    row.quantity,
    row.horizon_sessions,
    amount(row.impact),
    pct(row.impact_pct),
    words(row.excluded ?? ""),
  ]);
  return table(["Change", "Symbol", "Action", "Quantity", "Sessions", "Impact", "Of notional", ""], rows, "");
}
