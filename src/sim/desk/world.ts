import { addDays, daysBetween, type IsoDate } from "../../calendar/dates.ts";
import { lastSession, marketDate, sessionsFrom } from "../../calendar/sessions.ts";
import { INTEREST_RATE, type Valuation, valueOption, yearsToExpiry } from "../../pricing/black-scholes.ts";

export interface Listing {
  conId: number;
  symbol: string;
  secType: "STK" | "OPT" | "IND" | "CASH";
  currency: string;
  price: number;
  /** Growth a year, and the size of the swings around it, as fractions. */
  drift: number;
  swing: number;
  /** From the price to the bid, and to the ask. */
  halfSpread: number;
  option?: ListedOption;
}

interface ListedOption {
  underlying: Listing;
  expiry: IsoDate;
  days: number;
  strike: number;
  right: "C" | "P";
  volatility: number;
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

/** The market that the regime is read from, and an account that holds nothing. */
export function emptyWorld(now: Date): World {
  const world: World = {
    accounts: ["DU0000001"],
    today: marketDate("us", now),
    sessions: recentSessions(now, 3 * SESSIONS_IN_YEAR),
    rates: { USD: 1, EUR: 1.16 },
    cash: 0,
    listings: [],
    positions: [],
    orders: [],
  };
  list(world, "SPY", 680, { conId: 1005, swing: 0.015 });
  list(world, "QQQ", 610, { swing: 0.02 });
  list(world, "DIA", 480, { swing: 0.015 });
  list(world, "HYG", 81, { drift: 0.08, swing: 0.002 });
  list(world, "VIX", 16.4, { secType: "IND", drift: 0 });
  list(world, "VIX3M", 19.1, { secType: "IND", drift: 0, swing: 0.02 });
  list(world, "USD", 152, { secType: "CASH", currency: "JPY", drift: 0, swing: 0.004 });
  return world;
}

export function list({ listings }: World, symbol: string, price: number, rest: Partial<Listing> = {}): Listing {
  const conId = Math.max(0, ...listings.map((known) => known.conId)) + 1;
  const usual = { secType: "STK", currency: "USD", drift: 0.12, swing: 0.04, halfSpread: 0.02 } as const;
  const listing = { conId, symbol, price, ...usual, ...rest };
  listings.push(listing);
  return listing;
}

export function listOption(
  world: World,
  underlying: Listing,
  terms: Omit<ListedOption, "underlying" | "days">,
): Listing {
  const option = { ...terms, underlying, days: daysBetween(world.today, terms.expiry) };
  const price = quoted(valuationOf(option).price);
  return list(world, underlying.symbol, price, { secType: "OPT", halfSpread: 0.05, option });
}

export function valuationOf(option: ListedOption, spot = option.underlying.price, daysAgo = 0): Valuation {
  return valueOption({ ...option, spot, years: yearsToExpiry(option.days + daysAgo), rate: INTEREST_RATE });
}

/** The demo's own account. */
export function createWorld(now: Date): World {
  const world = emptyWorld(now);
  const option = (underlying: Listing, days: number, strike: number, right: "C" | "P", volatility: number): Listing =>
    listOption(world, underlying, { expiry: addDays(world.today, days), strike, right, volatility });

  const [spy] = world.listings as [Listing];
  const apple = list(world, "AAPL", 232, { conId: 1001, drift: 0.2 });
  const microsoft = list(world, "MSFT", 505, { conId: 1002, drift: -0.1 });
  const nvidia = list(world, "NVDA", 182, { conId: 1003, drift: 0.4, swing: 0.08 });
  const sap = list(world, "SAP", 230, { conId: 1004, currency: "EUR" });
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
    ...world,
    cash: 62_000,
    positions: [
      { listing: apple, quantity: 400, cost: 201 },
      { listing: microsoft, quantity: 60, cost: 521 },
      { listing: nvidia, quantity: 150, cost: 149 },
      { listing: sap, quantity: 50, cost: 218 },
      { listing: option(apple, 45, 250, "C", 0.28), quantity: -2, cost: 4.1 },
      // So deep in the money that its market is wide, and its bid under its intrinsic value.
      { listing: Object.assign(option(microsoft, 30, 400, "C", 0.3), { halfSpread: 1.9 }), quantity: 1, cost: 96 },
      { listing: option(nvidia, 10, 190, "C", 0.43), quantity: 5, cost: 4.3 },
      { listing: option(nvidia, 10, 170, "P", 0.44), quantity: 5, cost: 1.5 },
      { listing: option(spy, 60, 650, "P", 0.2), quantity: 3, cost: 10.2 },
    ],
    orders: [
      order(11, microsoft, "SELL", "STP", 60, 465, "PreSubmitted"),
      order(12, apple, "SELL", "TRAIL", 150, 213.4, "PreSubmitted"),
      order(13, sap, "BUY", "LMT", 25, 215, "Submitted"),
      order(14, sap, "BUY", "LMT", 10, 229.5, "Filled"),
    ],
  };
}

/** The close so many sessions ago: a trend and three waves, which end at today's price. An option follows its underlying. */
export function closeOf({ conId, price, drift, swing, option }: Listing, sessionsAgo: number): number {
  if (option) return quoted(valuationOf(option, closeOf(option.underlying, sessionsAgo), sessionsAgo).price);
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

/** Nothing is quoted under a cent. */
function quoted(price: number): number {
  return Math.max(0.01, cents(price));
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
