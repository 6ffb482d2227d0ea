import { daysBetween, type IsoDate } from "../../calendar/dates.ts";
import { isOpenAt, lastSession, marketDate } from "../../calendar/sessions.ts";
import type { Holding, Pnl } from "../broker/account-feed.ts";
import type { AccountState } from "../broker/account-reader.ts";
import { isOption, listed, type Target, targetKey, targetOf } from "../broker/contracts.ts";
import type { Quote } from "../broker/quotes.ts";
import { groupBy } from "../collections.ts";
import { difference, type Maybe, magnitude, percent, percentChange, product, sum } from "../numbers.ts";
import { isSound, type Observed, partial, type Quality } from "../quality.ts";

/** A holding with what the market says about it. A name ending in `_base` is in the account's base currency. */
export interface Position extends Holding {
  fx_rate: Maybe;
  value_base: Maybe;
  daily_pnl_base: Maybe;
  /** The value of the underlying that moves the same way. */
  exposure_base: Maybe;
  spot: Maybe;
  dte: Maybe;
  intrinsic: Maybe;
  time_value: Maybe;
  quote: Quote | null;
}

/** Everything held in one underlying. */
export interface Name {
  symbol: string;
  positions: [Position, ...Position[]];
  quote: Quote | null;
  value_base: Maybe;
  daily_pnl_base: Maybe;
  day_change_pct: Maybe;
  /** Missing if any leg's is. The true figure then lies between `exposure_low` and `exposure_high`. */
  exposure_base: Maybe;
  exposure_low: number;
  exposure_high: number;
}

export interface DailyPnl {
  status: "current" | "stale" | "not_due" | "unavailable";
  daily: Maybe;
  unrealized: Maybe;
  realized: Maybe;
  as_of: string | null;
}

/** One account at one moment: what every portfolio analysis starts from. */
export interface Book {
  account: AccountState | null;
  nlv: Maybe;
  pnl: DailyPnl;
  positions: Position[];
  names: Name[];
  quality: { account: Quality; positions: Quality };
  now: Date;
  today: IsoDate;
}

/** Worth their market value in exposure. A future is worth its notional, and a warrant is not measured. */
const CASH_INSTRUMENTS = ["STK", "FUND", "BOND", "BILL", "CRYPTO", "CMDTY"];

export function quotesNeeded(holdings: readonly Holding[]): Target[] {
  const targets = holdings
    .filter((holding) => holding.sec_type === "STK" || isOption(holding))
    .flatMap((holding) => [targetOf(holding), underlyingOf(holding, holdings) ?? []].flat());
  return [...new Map(targets.map((target) => [targetKey(target), target])).values()];
}

export function buildBook(observed: Observed<AccountState>, quotes: Map<string, Observed<Quote>>, now: Date): Book {
  const { value: account, quality } = observed;
  const today = marketDate("us", now);
  // A currency "position" only records past conversions. The cash itself is in the ledger.
  const holdings = (account?.holdings ?? []).filter(({ sec_type }) => sec_type !== "CASH");
  const quoteFor = (target: Target | null): Quote | null => {
    const quote = target && quotes.get(targetKey(target));
    // An old quote may stand beside an old account, and never beside a current one.
    return quote && (isSound(quote.quality) || quality.freshness === "stale") ? quote.value : null;
  };
  const positions = holdings.map(({ pnl, ...holding }) => {
    const rate = account?.currencies.find(({ currency }) => currency === holding.currency)?.exchange_rate ?? null;
    const fx = holding.currency === account?.base_currency ? 1 : rate;
    const daily = isFromLastSession(pnl, now) ? pnl.daily : null;
    return priced(holding, quoteFor(targetOf(holding)), quoteFor(underlyingOf(holding, holdings)), fx, daily, today);
  });
  const names = [...groupBy(positions, ({ symbol }) => symbol).values()].map((legs) =>
    nameOf(legs, quoteFor(underlyingOf(legs[0], holdings))),
  );
  const holes = { code: "positions_incomplete", message: "The gateway's list of positions is incomplete." };
  const nlv = account?.totals.net_liquidation ?? null;
  return {
    account,
    nlv,
    pnl: dailyPnl(account?.pnl ?? null, quality, now),
    positions,
    names,
    quality: { account: quality, positions: account?.hasAllHoldings === false ? partial(quality, holes) : quality },
    now,
    today,
  };
}

/** The least that a name's exposure can be, long or short, whatever its unmeasured legs turn out to be. */
export function provenExposure({ exposure_low, exposure_high }: Pick<Name, "exposure_low" | "exposure_high">): number {
  return Math.max(exposure_low, -exposure_high, 0);
}

export function ofNlv(amount: Maybe, book: Book): Maybe {
  return percent(amount, book.nlv);
}

/** How many units of the underlying a position stands for, signed. */
export function units({ quantity, multiplier }: Holding): Maybe {
  return product(quantity, multiplier);
}

/** Options that share this are one spread, and differ only in their strikes. */
export function spreadKey({ symbol, currency, expiry, right }: Holding): string {
  return [symbol, currency, expiry, right].join();
}

export function spreadPercent(quote: Quote | null): Maybe {
  if (!quote || quote.bid === null || quote.ask === null || quote.ask < quote.bid) return null;
  return percent(quote.ask - quote.bid, (quote.ask + quote.bid) / 2);
}

export function intrinsicValue({ right, strike }: Holding, spot: Maybe): Maybe {
  const gain = right === null ? null : right === "C" ? difference(spot, strike) : difference(strike, spot);
  return gain === null ? null : Math.max(0, gain);
}

/** The share of options that have a delta, or nothing where there are none. */
export function greeksCoverage({ positions }: Book): Maybe {
  const options = positions.filter(isOption);
  return percent(options.filter(({ quote }) => (quote?.greeks?.delta ?? null) !== null).length, options.length);
}

export function dailyPnl(pnl: Pnl | null, quality: Quality, now: Date): DailyPnl {
  const figures = { daily: null, unrealized: null, realized: null, as_of: null, ...pnl };
  if (figures.daily !== null) {
    return { status: quality.freshness === "current" && isFromLastSession(pnl, now) ? "current" : "stale", ...figures };
  }
  return { status: quality.freshness === "current" && !isOpenAt("us", now) ? "not_due" : "unavailable", ...figures };
}

function isFromLastSession(pnl: Pnl | null, now: Date): pnl is Pnl {
  return pnl !== null && new Date(pnl.as_of) >= new Date(lastSession("us", "open", now)?.open ?? 0);
}

function underlyingOf(holding: Holding, holdings: readonly Holding[]): Target | null {
  if (holding.sec_type !== "STK" && holding.sec_type !== "OPT") return null;
  const { symbol, currency } = holding;
  const stock = holdings.find(
    (held) => held.sec_type === "STK" && held.symbol === symbol && held.currency === currency,
  );
  return stock ? targetOf(stock) : listed(symbol, currency);
}

function priced(
  holding: Holding,
  quote: Quote | null,
  underlying: Quote | null,
  fx: Maybe,
  pnl: Maybe,
  today: IsoDate,
): Position {
  const option = isOption(holding);
  const spot = option ? (quote?.greeks?.underlying_price ?? underlying?.last ?? null) : holding.mark;
  const intrinsic = option ? intrinsicValue(holding, spot) : null;
  const aboveIntrinsic = difference(holding.mark, intrinsic);
  return {
    ...holding,
    fx_rate: fx,
    value_base: product(holding.market_value, fx),
    daily_pnl_base: product(pnl, fx),
    exposure_base: product(exposure(holding, spot, quote), fx),
    spot,
    dte: holding.expiry === null ? null : daysBetween(today, holding.expiry),
    intrinsic,
    time_value: aboveIntrinsic === null ? null : Math.max(0, aboveIntrinsic),
    quote,
  };
}

function exposure(holding: Holding, spot: Maybe, quote: Quote | null): Maybe {
  if (isOption(holding)) return product(quote?.greeks?.delta ?? null, units(holding), spot);
  if (holding.sec_type === "FUT" || holding.sec_type === "CFD") return product(units(holding), spot);
  return CASH_INSTRUMENTS.includes(holding.sec_type) ? holding.market_value : null;
}

function nameOf(positions: Name["positions"], quote: Quote | null): Name {
  const ranges = positions.map(exposureRange);
  const isMoving = quote?.data_type === "live" || quote?.data_type === "delayed";
  return {
    symbol: positions[0].symbol,
    positions,
    quote,
    value_base: sum(positions.map(({ value_base }) => value_base)),
    daily_pnl_base: sum(positions.map(({ daily_pnl_base }) => daily_pnl_base)),
    day_change_pct: isMoving ? percentChange(quote.previous_close, quote.last) : null,
    exposure_base: sum(positions.map(({ exposure_base }) => exposure_base)),
    exposure_low: sum(ranges.map(([low]) => low)),
    exposure_high: sum(ranges.map(([, high]) => high)),
  };
}

/** Without a delta, an option's exposure is anything from nothing to the whole of its underlying. */
function exposureRange(position: Position): [number, number] {
  const { exposure_base, spot, fx_rate, quantity, right } = position;
  if (exposure_base !== null) return [exposure_base, exposure_base];
  const reach = (isOption(position) ? magnitude(product(units(position), spot, fx_rate)) : null) ?? Infinity;
  return quantity > 0 === (right !== "P") ? [0, reach] : [-reach, 0];
}
