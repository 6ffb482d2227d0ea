import { addDays } from "../../calendar/dates.ts";
import { listed, targetKey, targetOf } from "../broker/contracts.ts";
import { current } from "../quality.ts";
import { buildBook } from "./book.ts";

/** A Tuesday, at 11:00 in New York. */
export const NOW = new Date("2026-10-13T15:00:00Z");
export const TODAY = "2026-10-13";
export const SOUND = current("test", NOW.toISOString());

/** Every underlying is at 100 and the account is worth 100,000, so ten shares are 1%. */
export function stock(quantity, rest = {}) {
  return { symbol: "ABC", sec_type: "STK", multiplier: 1, mark: 100, quantity, ...rest };
}

export function option(quantity, { dte = 90, ...rest } = {}) {
  const terms = { expiry: addDays(TODAY, dte), strike: 100, right: "C", iv: 0.3, delta: 0.5, theta: -0.01 };
  return { symbol: "ABC", sec_type: "OPT", multiplier: 100, mark: 1, quantity, ...terms, ...rest };
}

export function hedge(quantity, rest = {}) {
  return option(quantity, { symbol: "SPY", right: "P", delta: -0.1, ...rest });
}

export function bookOf(
  legs = [],
  { totals = {}, daily = 0, foreign = 0, quality = SOUND, now = NOW, hasAllHoldings = true } = {},
) {
  const as_of = now.toISOString();
  const quotes = new Map();
  const quote = (target, price, rest = {}) => {
    const value = {
      bid: price,
      ask: price,
      last: price,
      previous_close: price,
      greeks: null,
      data_type: "live",
      as_of,
      ...rest,
    };
    quotes.set(targetKey(target), { value, quality: SOUND });
  };
  const holdings = legs.map(({ iv, delta, theta, quote: own, pnl = 0, ...leg }, index) => {
    const value = leg.mark === null ? null : leg.mark * leg.quantity * leg.multiplier;
    const holding = {
      con_id: index + 1,
      label: leg.symbol,
      currency: "USD",
      exchange: "",
      expiry: null,
      strike: null,
      right: null,
      average_cost: leg.mark,
      market_value: value,
      pnl: { daily: pnl, as_of },
      ...leg,
    };
    quote(listed(leg.symbol), 100);
    quote(targetOf(holding), leg.mark, {
      greeks: leg.right ? { implied_volatility: iv, delta, theta, underlying_price: 100 } : null,
      ...own,
    });
    return holding;
  });
  const account = {
    scope: { account: "DU1", mode: "paper" },
    base_currency: "USD",
    totals: {
      net_liquidation: 100_000,
      total_cash: 50_000,
      excess_liquidity: 80_000,
      look_ahead_excess_liquidity: 80_000,
      gross_position_value: 50_000,
      ...totals,
    },
    currencies: [
      { currency: "USD", exchange_rate: 1, net_liquidation: 100_000 - foreign },
      { currency: "EUR", exchange_rate: 2, net_liquidation: foreign / 2 },
    ],
    pnl: { daily, as_of },
    holdings,
    hasAllHoldings,
  };
  return buildBook({ value: account, quality }, quotes, now);
}
