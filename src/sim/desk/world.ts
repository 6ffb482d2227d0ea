import { addDays, type IsoDate } from "../../calendar/dates.ts";
import { lastSession, marketDate, sessionsFrom } from "../../calendar/sessions.ts";

export interface Listing {
  conId: number;
  symbol: string;
  secType: "STK" | "OPT" | "IND" | "CASH";
  currency: string;
  price: number;
  /** Growth a year, and the size of the swings around it, as fractions. */
  drift: number;
  swing: number;
  option?: { expiry: IsoDate; strike: number; right: "C" | "P"; delta: number; theta: number };
}

export interface SimulatedOrder {
  permId: number;
  orderId: number;
  listing: Listing;
  action: "BUY" | "SELL";
  type: "LMT" | "STP" | "TRAIL";
  quantity: number;
  filled: number;
  price: number;
  status: "Submitted" | "PreSubmitted" | "Filled" | "Cancelled";
}

/** An invented account in an invented market. Tests change it while the gateway runs. */
export interface World {
  accounts: [string, ...string[]];
  today: IsoDate;
  /** Trading dates up to the latest that has opened, oldest first. */
  sessions: IsoDate[];
  /** US dollars for one unit of each currency. */
  rates: Record<string, number>;
  cash: number;
  listings: Listing[];
  positions: { listing: Listing; quantity: number; cost: number }[];
  orders: SimulatedOrder[];
}

const SESSIONS_IN_YEAR = 252;

export function createWorld(now: Date): World {
  const today = marketDate("us", now);
  const listings: Listing[] = [];
  const list = (symbol: string, price: number, rest: Partial<Listing> = {}): Listing => {
    const listing: Listing = {
      conId: 1001 + listings.length,
      symbol,
      secType: "STK",
      currency: "USD",
      price,
      drift: 0.12,
      swing: 0.04,
      ...rest,
    };
    listings.push(listing);
    return listing;
  };
  const option = (symbol: string, price: number, days: number, strike: number, delta: number, theta: number): Listing =>
    list(symbol, price, {
      secType: "OPT",
      option: { expiry: addDays(today, days), strike, right: delta > 0 ? "C" : "P", delta, theta },
    });

  const apple = list("AAPL", 232, { drift: 0.2 });
  const microsoft = list("MSFT", 505, { drift: -0.1 });
  const nvidia = list("NVDA", 182, { drift: 0.4, swing: 0.08 });
  const sap = list("SAP", 230, { currency: "EUR" });
  list("SPY", 680, { swing: 0.015 });
  list("QQQ", 610, { swing: 0.02 });
  list("DIA", 480, { swing: 0.015 });
  list("HYG", 81, { drift: 0.08, swing: 0.002 });
  list("VIX", 16.4, { secType: "IND", drift: 0 });
  list("VIX3M", 19.1, { secType: "IND", drift: 0, swing: 0.02 });
  list("USD", 152, { secType: "CASH", currency: "JPY", drift: 0, swing: 0.004 });
  const order = (
    orderId: number,
    listing: Listing,
    action: SimulatedOrder["action"],
    type: SimulatedOrder["type"],
    quantity: number,
    price: number,
    status: SimulatedOrder["status"],
  ): SimulatedOrder => ({
    permId: 770_000 + orderId,
    orderId,
    listing,
    action,
    type,
    quantity,
    filled: status === "Filled" ? quantity : 0,
    price,
    status,
  });

  return {
    accounts: ["DU0000001"],
    today,
    sessions: recentSessions(now, 3 * SESSIONS_IN_YEAR),
    rates: { USD: 1, EUR: 1.16 },
    cash: 62_000,
    listings,
    positions: [
      { listing: apple, quantity: 400, cost: 201 },
      { listing: microsoft, quantity: 60, cost: 521 },
      { listing: nvidia, quantity: 150, cost: 149 },
      { listing: sap, quantity: 50, cost: 218 },
      { listing: option("AAPL", 3.4, 45, 250, 0.24, -0.08), quantity: -2, cost: 4.1 },
      { listing: option("MSFT", 104.5, 30, 400, 0.98, -0.02), quantity: 1, cost: 96 },
      { listing: option("NVDA", 2.2, 10, 190, 0.28, -0.19), quantity: 5, cost: 4.3 },
      { listing: option("NVDA", 1.1, 10, 170, -0.15, -0.13), quantity: 5, cost: 1.5 },
      { listing: option("SPY", 8.6, 60, 650, -0.26, -0.12), quantity: 3, cost: 10.2 },
    ],
    orders: [
      order(11, microsoft, "SELL", "STP", 60, 465, "PreSubmitted"),
      order(12, apple, "SELL", "TRAIL", 150, 213.4, "PreSubmitted"),
      order(13, sap, "BUY", "LMT", 25, 215, "Submitted"),
      order(14, sap, "BUY", "LMT", 10, 229.5, "Filled"),
    ],
  };
}

/** The close so many sessions ago: a trend and three waves, which end at today's price. */
export function closeOf({ conId, price, drift, swing }: Listing, sessionsAgo: number): number {
  const wave = (ago: number): number =>
    Math.sin(conId + ago / 17) + Math.sin(conId * 2 + ago / 4) / 2 + Math.sin(conId + ago * 1.7) / 8;
  return cents(price * Math.exp((-drift * sessionsAgo) / SESSIONS_IN_YEAR + swing * (wave(sessionsAgo) - wave(0))));
}

export function multiplierOf({ option }: Listing): number {
  return option ? 100 : 1;
}

/** In the contract's currency. */
export function marketValue({ listing, quantity }: World["positions"][number]): number {
  return cents(listing.price * quantity * multiplierOf(listing));
}

export function inDollars(world: World, amount: number, { currency }: Listing): number {
  return amount * (world.rates[currency] ?? 1);
}

export function netLiquidation(world: World): number {
  return cents(
    world.positions.reduce((total, held) => total + inDollars(world, marketValue(held), held.listing), world.cash),
  );
}

export function cents(amount: number): number {
  return Math.round(amount * 100) / 100;
}

export function compact(date: IsoDate): string {
  return date.replaceAll("-", "");
}

function recentSessions(now: Date, count: number): IsoDate[] {
  const dates: IsoDate[] = [];
  for (const { date } of sessionsFrom("us", lastSession("us", "open", now)?.date ?? marketDate("us", now), -1)) {
    if (dates.push(date) === count) break;
  }
  return dates.reverse();
}
