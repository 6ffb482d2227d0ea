import { IBApi } from "@stoqey/ib";
import type { Endpoint } from "../config/gateway-settings.ts";

/** Everything the desk can say to the gateway. The client that could say more never leaves this file. */
export const ALLOWED_CALLS = [
  "connect",
  "disconnect",
  "reqCurrentTime",
  "reqAccountSummary",
  "cancelAccountSummary",
  "reqAccountUpdates",
  "reqPnL",
  "cancelPnL",
  "reqPnLSingle",
  "cancelPnLSingle",
  "reqMarketDataType",
  "reqMktData",
  "cancelMktData",
  "reqHistoricalData",
  "cancelHistoricalData",
  "reqAllOpenOrders",
  "reqCompletedOrders",
  "reqExecutions",
] as const;

export type ReadOnlyApi = {
  readonly [Call in (typeof ALLOWED_CALLS)[number]]: (...args: Parameters<IBApi[Call]>) => void;
};

export function createReadOnlyApi(
  options: Endpoint & { clientId: number; maxReqPerSec: number },
  onEvent: (name: string, args: unknown[]) => void,
): ReadOnlyApi {
  // With any of these four options missing, the library would load the working directory's .env.
  const client = new IBApi(options);
  client.on("all" as never, onEvent as never);
  // Each of the library's methods returns the client itself, so no result is passed on.
  const calls = ALLOWED_CALLS.map((name) => [
    name,
    (...args: unknown[]) => void Reflect.apply(client[name], client, args),
  ]);
  return Object.freeze(Object.fromEntries(calls));
}
