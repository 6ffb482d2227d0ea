import type { Contract } from "@stoqey/ib";
import { type IsoDate, parseDate } from "../../calendar/dates.ts";
import type { Maybe } from "../numbers.ts";
import { sentPrice } from "./values.ts";

/** What is held or ordered. For a derivative, `symbol` is the underlying's. */
export interface Instrument {
  con_id: number;
  symbol: string;
  /** For people: `AAPL`, or `AAPL 2027-01-15 200 C`. */
  label: string;
  sec_type: string;
  currency: string;
  exchange: string;
  multiplier: Maybe;
  expiry: IsoDate | null;
  strike: Maybe;
  right: "C" | "P" | null;
}

/** What to ask the gateway about. */
export interface Target {
  symbol: string;
  secType: string;
  exchange: string;
  currency: string;
  conId?: number;
  primaryExch?: string;
}

/** Cash-settled indices with listed options, and the exchange that publishes each. */
const INDEX_EXCHANGES = new Map([
  ...["SPX", "XSP", "OEX", "XEO", "DJX", "VIX", "VIX3M"].map((symbol) => [symbol, "CBOE"] as const),
  ["NDX", "NASDAQ"],
  ["RUT", "RUSSELL"],
  ["DAX", "EUREX"],
  ["ESTX50", "EUREX"],
]);

const DERIVATIVES = ["OPT", "FOP", "FUT", "WAR", "IOPT"];

export const USD_JPY: Target = { symbol: "USD", secType: "CASH", exchange: "IDEALPRO", currency: "JPY" };

export function isIndex(symbol: string): boolean {
  return INDEX_EXCHANGES.has(symbol);
}

export function isOption({ sec_type }: Pick<Instrument, "sec_type">): boolean {
  return sec_type === "OPT" || sec_type === "FOP";
}

/** A stock or an index, by name. */
export function listed(symbol: string, currency = "USD"): Target {
  const publisher = INDEX_EXCHANGES.get(symbol);
  return { symbol, secType: publisher ? "IND" : "STK", exchange: publisher ?? "SMART", currency };
}

export function targetOf({ con_id, symbol, sec_type, currency, exchange }: Instrument): Target {
  const isRouted = sec_type === "STK" || sec_type === "OPT";
  return { conId: con_id, symbol, secType: sec_type, currency, exchange: isRouted ? "SMART" : exchange };
}

export function targetKey({ conId, symbol, secType, exchange, primaryExch, currency }: Target): string {
  return [conId, symbol, secType, exchange, primaryExch, currency].join("|");
}

export function contractFor(target: Target): Contract {
  return target as Contract;
}

export function instrumentFrom(contract: Contract): Instrument {
  const { symbol = "", secType = "", lastTradeDateOrContractMonth = "" } = contract;
  const expiry = lastTradeDateOrContractMonth ? parseDate(lastTradeDateOrContractMonth.slice(0, 8), "yyyyMMdd") : null;
  const strike = sentPrice(contract.strike);
  const letter = contract.right?.[0];
  const right = letter === "C" || letter === "P" ? letter : null;
  return {
    con_id: contract.conId ?? 0,
    symbol,
    label: [symbol, expiry, strike, right].filter(Boolean).join(" "),
    sec_type: secType,
    currency: contract.currency ?? "",
    exchange: contract.primaryExch || contract.exchange || "",
    multiplier: sentPrice(contract.multiplier) ?? (DERIVATIVES.includes(secType) ? null : 1),
    expiry,
    strike,
    right,
  };
}
