import { version } from "../../local/package.ts";
import { describeFailure } from "../../tools/tool.ts";
import type { Blocker } from "../analysis/blockers.ts";
import type { Scope } from "../broker/gateway.ts";
import type { Farm } from "../broker/notices.ts";
import type { DataType } from "../broker/quotes.ts";
import type { Policy } from "../config/default-policy.ts";
import { visibleSettings } from "../config/edit.ts";
import type { Endpoint, GatewaySettings } from "../config/gateway-settings.ts";
import type { PolicyOverrides } from "../config/policy.ts";
import type { Desk } from "../daemon/desk.ts";
import { FEEDS } from "../macro/feeds.ts";
import type { Source } from "../public/public-sources.ts";
import { SERIES_SOURCES } from "../public/series-sources.ts";
import { isSound, type Reason } from "../quality.ts";
import { reporting } from "./reports.ts";

interface Connection {
  account: string | null;
  mode: Scope["mode"] | null;
  host: string | null;
  port: number | null;
  port_origin: GatewaySettings["portOrigin"];
  client_id: number;
}

export interface Status extends Connection {
  /** `degraded`: the gateway answers, and `last_error` says why the account cannot be read. */
  state: "online" | "degraded" | "offline";
  connected: boolean;
  daemon_version: string;
  pid: number;
  uptime_seconds: number;
  alternates: Endpoint[];
  server_version: number | null;
  data_type: DataType | null;
  last_error: Reason | null;
  data_farms: Farm[];
  background_tasks: string[];
  data_quality: Record<"orders" | "regime_series" | "macro_feeds" | "reporting", string>;
}

export async function status(desk: Desk): Promise<Status> {
  const { gateway, published } = desk;
  await gateway.reach();
  const tally = async (sources: Source<unknown>[]): Promise<string> => {
    const readings = await Promise.all(sources.map((source) => published.read(source)));
    return `${readings.filter(({ quality }) => isSound(quality)).length} of ${sources.length} current`;
  };
  const [regime_series, macro_feeds, { quality: orders }, statements] = await Promise.all([
    tally(Object.values(SERIES_SOURCES)),
    tally(FEEDS),
    desk.orders.unresolved(),
    reporting(desk),
  ]);
  const { link, problem } = gateway;
  const where = connection(desk);
  return {
    state: !link ? "offline" : problem ? "degraded" : "online",
    connected: link !== null && !gateway.isUpstreamLost,
    daemon_version: version,
    pid: process.pid,
    uptime_seconds: Math.floor((desk.now().getTime() - desk.startedAt.getTime()) / 1000),
    ...where,
    alternates: gateway.settings.candidates.filter(({ port }) => port !== where.port),
    server_version: link?.serverVersion ?? null,
    data_type: link && desk.quotes.dataType,
    last_error: problem && describeFailure(problem),
    data_farms: [...gateway.farms.values()],
    background_tasks: [...(published.isRefreshing ? ["public_sources"] : []), ...(desk.flex.isRunning ? ["flex"] : [])],
    data_quality: {
      orders: orders.reason?.code ?? orders.freshness,
      regime_series,
      macro_feeds,
      reporting: statements.state,
    },
  };
}

export interface TradingStatus extends Connection {
  account_origin: "config" | "gateway" | null;
  client_id_origin: GatewaySettings["clientIdOrigin"];
  can_preview: false;
  can_write: false;
  blockers: Blocker[];
}

export async function tradingStatus(desk: Desk): Promise<TradingStatus> {
  await desk.gateway.reach();
  const { settings, problem, scope } = desk.gateway;
  const blockers = [
    {
      code: "trading_disabled",
      message: "The desk has no way to enter or preview an order.",
      action: "Trade in the broker's own software.",
    },
    problem && { ...describeFailure(problem), action: "See `canary status`." },
    !settings.account &&
      problem?.code !== "gateway_account_unpinned" && {
        code: "gateway_account_unpinned",
        message: "The account is whichever the gateway offers.",
        action: "Run `canary config set account ID`.",
      },
    settings.portOrigin === "probed" && {
      code: "gateway_port_unpinned",
      message: "The gateway is whichever answers first.",
      action: "Run `canary config set gateway HOST:PORT`.",
    },
  ];
  return {
    can_preview: false,
    can_write: false,
    ...connection(desk),
    account_origin: settings.account ? "config" : scope && "gateway",
    client_id_origin: settings.clientIdOrigin,
    blockers: blockers.flatMap((blocker) => blocker || []),
  };
}

export interface Settings {
  connection: ReturnType<typeof visibleSettings>;
  features: Policy["features"];
  earnings_overrides: Record<string, string>;
  trading: { freeze: true };
  limits: Omit<Policy, "features">;
  /** The policies that the owner has changed. */
  overridden: PolicyOverrides;
  market_data: DataType | null;
  build: { version: string; read_only: true };
}

export function settings({ config, policy: { features, ...limits }, quotes }: Desk): Settings {
  return {
    connection: visibleSettings(config),
    features,
    earnings_overrides: config.earnings,
    trading: { freeze: true },
    limits,
    overridden: config.policy,
    market_data: quotes.dataType,
    build: { version, read_only: true },
  };
}

function connection({ gateway: { link, scope, settings } }: Desk): Connection {
  const endpoint = link?.endpoint ?? (settings.portOrigin === "probed" ? undefined : settings.candidates[0]);
  return {
    account: scope?.account ?? null,
    mode: scope?.mode ?? null,
    host: endpoint?.host ?? null,
    port: endpoint?.port ?? null,
    port_origin: settings.portOrigin,
    client_id: settings.clientId,
  };
}
