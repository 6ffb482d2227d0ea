import { describeShock } from "../../../../desk/analysis/scenarios.ts";
import type { Result } from "../../../../desk/answers/answers.ts";
import { groupBy } from "../../../../desk/collections.ts";
import type { Observed } from "../../../../desk/quality.ts";
import { amount, pct, table, time, words } from "../table.ts";

export function brief({ scope, base_currency, lead, review, ready }: Result<"brief">): string[] {
  const premium = (row: NonNullable<typeof ready.hedge_cost.value>): string =>
    `${amount(row.premium_base, 0)} (${pct(row.premium_pct)})${row.short_base ? `, ${amount(row.short_base, 0)} sold` : ""}, theta ${amount(row.daily_theta_base, 0)} a day`;
  const leadRows = lines(
    "Account",
    lead,
    ({ delta, gamma, theta, vega, worst, releases, releases_lack, ...account }) => [
      `NLV ${amount(account.net_liquidation, 0)}, margin cushion ${pct(account.cushion_pct)}`,
      `Delta ${amount(delta, 0)}, gamma ${amount(gamma, 0)}, theta ${amount(theta, 0)}, vega ${amount(vega, 0)}`,
      `Worst scenario ${worst ? `${amount(worst.pnl_base, 0)} at ${describeShock(worst)}` : "unknown"}`,
      `Releases: ${releases ? releases.map(withWeekday).join(", ") || "none major" : "unknown"}${releases_lack ? ` (without ${releases_lack.map(words).join(", ")})` : ""}`,
    ],
  );
  const reviewRows = [
    ...lines("Session P&L", review.session_pnl, (pnl) =>
      pnl.daily === null ? words(pnl.status) : `${amount(pnl.daily, 0)} (${pct(pnl.daily_pct)})`,
    ),
    ...lines("By name", review.attribution, (names) =>
      names.map(({ symbol, daily_pnl_base }) => `${symbol} ${amount(daily_pnl_base, 0)}`).join(", "),
    ),
    ...lines("Rules", review.rules, (rules) =>
      rules.map(({ id, status, evidence }) => `${status}: ${words(id)}${status === "info" ? "" : `. ${evidence}`}`),
    ),
    ...(review.rule_changes.value?.changes ?? []).map(({ id, from, to }, index) => [
      index === 0 ? "Rule changes" : "",
      `${words(id)}: ${from ?? "new"} to ${to}`,
    ]),
    ...lines("Orders", review.working_orders, (orders) =>
      orders.map(
        ({ id, action, remaining, label, order_type, state }) =>
          `${id} ${action} ${remaining ?? ""} ${label} ${order_type}${state === "open" ? "" : `, ${words(state)}`}`,
      ),
    ),
  ];
  const readyRows = [
    ...lines(
      "Session",
      ready.session,
      ({ date, state, is_open, next_open }) =>
        `${date}, ${words(state)}. ${is_open ? "Open now." : `Opens ${time(next_open && new Date(next_open).toISOString())}.`}`,
    ),
    ...lines("Regime", ready.regime, ({ stage, reason }) => `${words(stage)}. ${reason}`),
    ...lines("Stress", ready.stress, ({ action, severity }) => `${words(action)} (${severity})`),
    ...lines(
      "Earnings",
      ready.held_name_events,
      (names) =>
        names.map(({ symbol, date, estimated }) => `${symbol} ${date}${estimated ? " (estimated)" : ""}`).join(", ") ||
        "none known within 30 days",
    ),
    ...lines("Premium at risk", ready.premium_at_risk, premium),
    ...lines("Hedge cost", ready.hedge_cost, premium),
    ...lines("Proposals", ready.proposals, (rows) =>
      [...groupBy(rows, ({ kind }) => kind)].map(([kind, alike]) => {
        const each = alike.map(({ side, quantity, label, leaves_pct, state }, index) => {
          const notes = [leaves_pct && `capped, leaves ${leaves_pct}%`, state === "blocked" && state].filter(Boolean);
          return `${side === alike[index - 1]?.side ? "" : `${side} `}${quantity ?? "?"} ${label}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
        });
        return `${words(kind)}: ${each.join(", ")}`;
      }),
    ),
  ];
  return [
    scope ? `${scope.account} (${scope.mode}), in ${base_currency}` : "",
    ...[leadRows, reviewRows, readyRows].map((rows) => table(null, rows)),
  ];
}

function withWeekday(release: string): string {
  return release.replace(/^\S+/, (date) => new Date(date).toUTCString().slice(0, 3));
}

/** A row's lines, with its quality beside its name wherever that is not whole and current. */
function lines<Value>(
  name: string,
  { value, quality }: Observed<Value>,
  describe: (value: Value) => string | string[],
): string[][] {
  if (value === null) return [[name, `– (${words(quality.reason?.code ?? "unavailable")})`]];
  const doubt = quality.freshness === "stale" ? " (STALE)" : quality.availability === "partial" ? " (partial)" : "";
  const [first, ...rest] = [describe(value)].flat();
  return [[name + doubt, first || "none"], ...rest.map((line) => ["", line])];
}
