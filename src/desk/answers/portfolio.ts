import { type DailyPnl, dailyPnl, greeksCoverage, type Name, ofNlv, type Position } from "../analysis/book.ts";
import { type Coverage, protectionCoverage } from "../analysis/coverage.ts";
import { groupStrategies, type Strategy } from "../analysis/strategies/strategies.ts";
import type { AccountTotals, Balances } from "../broker/account-values.ts";
import { isOption } from "../broker/contracts.ts";
import { mapValues } from "../collections.ts";
import type { Desk } from "../daemon/desk.ts";
import { type Maybe, magnitude, sum } from "../numbers.ts";
import { warningsAbout } from "../quality.ts";
import type { Input } from "../tools/inputs.ts";
import { type Answer, type Authority, authority } from "./answer.ts";
import { observeOrders, required, requiredBook } from "./observe.ts";

export interface AccountAnswer extends Answer, Balances {
  pnl: DailyPnl;
  authority: Authority & { fields: Record<keyof AccountTotals, boolean> };
}

export async function account(desk: Desk): Promise<AccountAnswer> {
  const { value, quality } = await desk.account.read();
  const { base_currency, totals, currencies, pnl } = required(value, quality);
  return {
    base_currency,
    totals,
    currencies,
    pnl: dailyPnl(pnl, quality, desk.now()),
    authority: { ...authority(value, quality), fields: mapValues(totals, (total) => total !== null) },
    warning_details: warningsAbout({ account: quality }),
  };
}

export interface PositionsAnswer extends Answer {
  base_currency: string | null;
  stocks?: Position[];
  options?: Position[];
  /** Futures, bonds and the like. */
  other?: Position[];
  by_underlying: (Pick<Name, "symbol" | "value_base" | "exposure_base" | "daily_pnl_base" | "day_change_pct"> & {
    exposure_pct: Maybe;
  })[];
  portfolio: Record<
    "net_liquidation" | "value_base" | "net_exposure_base" | "gross_exposure_base" | "greeks_coverage_pct",
    Maybe
  >;
  protection_coverage: Coverage[];
  authority: Authority;
}

export async function positions(desk: Desk, { symbol, type, view }: Input<"positions">): Promise<PositionsAnswer> {
  const [book, orders] = await Promise.all([requiredBook(desk), observeOrders(desk)]);
  const isAsked = (row: { symbol: string }): boolean => !symbol || row.symbol === symbol;
  const rows = book.positions.filter(isAsked);
  const total = (amounts: Maybe[]): Maybe => (book.account.hasAllHoldings ? sum(amounts) : null);
  const exposures = book.names.map(({ exposure_base }) => exposure_base);
  const isListed = (kind?: typeof type): boolean => view === "full" && (!type || type === kind);
  return {
    base_currency: book.account.base_currency,
    stocks: isListed("stk") ? rows.filter(({ sec_type }) => sec_type === "STK") : undefined,
    options: isListed("opt") ? rows.filter(isOption) : undefined,
    other: isListed() ? rows.filter((row) => row.sec_type !== "STK" && !isOption(row)) : undefined,
    by_underlying: book.names
      .filter(isAsked)
      .map(({ symbol, value_base, exposure_base, daily_pnl_base, day_change_pct }) => {
        return {
          symbol,
          value_base,
          exposure_base,
          exposure_pct: ofNlv(exposure_base, book),
          daily_pnl_base,
          day_change_pct,
        };
      }),
    portfolio: {
      net_liquidation: book.nlv,
      value_base: total(book.names.map(({ value_base }) => value_base)),
      net_exposure_base: total(exposures),
      gross_exposure_base: total(exposures.map(magnitude)),
      greeks_coverage_pct: greeksCoverage(book),
    },
    protection_coverage: protectionCoverage(book, orders, desk.policy.features.option_trails).filter(isAsked),
    authority: authority(book.account, book.quality.positions),
    warning_details: warningsAbout({ positions: book.quality.positions, orders: orders.quality }),
  };
}

export async function strategies(desk: Desk): Promise<Answer & { strategies: Strategy[]; authority: Authority }> {
  const { account, positions, quality } = await requiredBook(desk);
  return {
    strategies: groupStrategies(positions),
    authority: authority(account, quality.positions),
    warning_details: warningsAbout({ positions: quality.positions }),
  };
}
