import type { Answer, Authority } from "../../../desk/answers/answer.ts";
import type { Result } from "../../../desk/answers/answers.ts";
import { groupBy } from "../../../desk/collections.ts";
import type { ToolName } from "../../../desk/tools/inputs.ts";
import { time } from "./table.ts";
import { brief } from "./views/brief.ts";
import { calendar, macro, regime, technical } from "./views/market.ts";
import { orderStatus, ordersHistory, ordersOpen } from "./views/orders.ts";
import { account, positions, strategies } from "./views/portfolio.ts";
import { edge, reporting } from "./views/reports.ts";
import { opportunities, proposals, rules, stress } from "./views/risk.ts";
import { settings, status, tradingStatus } from "./views/status.ts";

/** Each view gives blocks of text. Empty ones are left out. */
const VIEWS: { [Name in ToolName]: (result: Result<Name>) => string[] } = {
  brief,
  status,
  account,
  positions,
  strategies,
  technical,
  calendar,
  regime,
  stress,
  rules,
  proposals,
  opportunities,
  settings,
  trading_status: tradingStatus,
  orders_open: ordersOpen,
  orders_history: ordersHistory,
  order_status: orderStatus,
  reporting,
  edge,
  macro,
};

/** A tool's result for people. Text from outside cannot move the cursor or change the terminal. */
export function present(tool: string, result: unknown): string {
  const { notice, authority, warning_details = [] } = result as Answer & { notice?: string; authority?: Authority };
  const warnings = [...groupBy(warning_details, ({ message }) => message)].map(
    ([message, alike]) =>
      `! ${alike.map(({ scope }) => scope).join(", ")}: ${message}${alike[0].scope === "daemon" ? ` ${alike[0].action}` : ""}`,
  );
  return [notice, authority && heading(authority), ...VIEWS[tool as ToolName](result as never), warnings.join("\n")]
    .filter(Boolean)
    .join("\n\n")
    .replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, "");
}

function heading({ scope, availability, freshness, as_of }: Authority): string {
  const doubts = [freshness === "stale" && "STALE", availability === "partial" && "INCOMPLETE"].filter(Boolean);
  return [`${scope?.account} (${scope?.mode})`, `as of ${time(as_of)}`, ...doubts].join(" · ");
}
