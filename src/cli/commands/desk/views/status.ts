import type { Result } from "../../../../desk/answers/answers.ts";
import { facts, table, words } from "../table.ts";

export function status(result: Result<"status">): string[] {
  return [
    [result.state.toUpperCase(), result.last_error?.message].filter(Boolean).join(". "),
    facts({
      ...connection(result),
      "Server version": result.server_version,
      "Market data": result.data_type,
      "Data farms": result.data_farms.map(({ name, status }) => `${name} ${status}`).join(", ") || null,
      Daemon: `version ${result.daemon_version}, process ${result.pid}, up ${result.uptime_seconds} s`,
      "Working on": result.background_tasks.map(words).join(", ") || "nothing",
      "Order journal": words(result.data_quality.orders),
      "Regime series": result.data_quality.regime_series,
      "Macro feeds": result.data_quality.macro_feeds,
      Reporting: words(result.data_quality.reporting),
    }),
  ];
}

export function tradingStatus(result: Result<"trading_status">): string[] {
  return [
    "READ-ONLY. The desk cannot preview or send an order.",
    facts(connection(result)),
    table(
      ["Blocker", ""],
      result.blockers.map(({ code, message }) => [code, message]),
    ),
  ];
}

export function settings({
  connection,
  features,
  earnings_overrides,
  overridden,
  market_data,
  build,
}: Result<"settings">): string[] {
  const listed = (values: object): string =>
    Object.entries(values)
      .map(([name, value]) => `${name} = ${value}`)
      .join(", ") || "none";
  return [
    facts({ ...connection, market_data, build: `${build.version}, read-only` }),
    table(
      ["Feature", ""],
      Object.entries(features).map(([name, isOn]) => [name, isOn ? "on" : "off"]),
    ),
    `Earnings overrides: ${listed(earnings_overrides)}\nChanged policies: ${listed(overridden)}\n\`canary policy\` lists every threshold.`,
  ];
}

function connection({
  account,
  mode,
  host,
  port,
  port_origin,
  client_id,
}: Result<"status" | "trading_status">): Record<string, string | number | null> {
  return {
    Account: account && `${account} (${mode})`,
    Gateway: host && `${host}:${port} (${port_origin})`,
    "Client id": client_id,
  };
}
