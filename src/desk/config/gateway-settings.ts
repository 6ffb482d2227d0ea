import { ToolError } from "../../tools/tool.ts";

export interface Endpoint {
  host: string;
  port: number;
}

export interface GatewaySettings {
  /** Tried in order. A pinned gateway is the only one. */
  candidates: Endpoint[];
  portOrigin: "environment" | "config" | "probed";
  account: string | null;
  clientId: number;
  clientIdOrigin: "config" | "default";
}

export const DEFAULT_CLIENT_ID = 15;

/** Gateway live and paper, then TWS live and paper. */
const STANDARD_PORTS = [4001, 4002, 7496, 7497];

export function gatewaySettings(
  config: { gateway?: string; account?: string; client_id?: number },
  env: NodeJS.ProcessEnv,
): GatewaySettings {
  const pinned = env.CANARY_GATEWAY || config.gateway;
  const endpoint = pinned ? parseEndpoint(pinned) : undefined;
  if (pinned && !endpoint) throw new ToolError("config_invalid", "Set CANARY_GATEWAY to host:port, or unset it.");
  const probed = env.CANARY_OFFLINE ? [] : STANDARD_PORTS.map((port) => ({ host: "127.0.0.1", port }));
  return {
    candidates: endpoint ? [endpoint] : probed,
    portOrigin: env.CANARY_GATEWAY ? "environment" : endpoint ? "config" : "probed",
    account: config.account ?? null,
    clientId: config.client_id ?? DEFAULT_CLIENT_ID,
    clientIdOrigin: config.client_id === undefined ? "default" : "config",
  };
}

/** Reads `host:port`, `[::1]:port` or a bare port. */
export function parseEndpoint(text: string): Endpoint | undefined {
  const [, name, address, digits] = /^(?:(?:([\w.-]+)|\[([\da-f:]+)\]):)?(\d{1,5})$/i.exec(text.trim()) ?? [];
  const port = Number(digits);
  return port >= 1 && port <= 65_535 ? { host: name ?? address ?? "127.0.0.1", port } : undefined;
}
