import { daysBetween, type IsoDate } from "../../../calendar/dates.ts";
import { groupBy } from "../../collections.ts";
import type { Maybe } from "../../numbers.ts";
import type { Ledger } from "../sections.ts";

export interface Rates {
  base: string | null;
  /** Units of the base currency for one of `currency`, on that date or shortly before. */
  on(currency: string | null, date: IsoDate): Maybe;
}

/** Uses the conversion rates, and the rate that the broker put on each trade and position. */
export function ratesFrom(ledger: Ledger, maxAgeDays: number): Rates {
  const rated = [...ledger.Trades, ...ledger.OpenPositions, ...ledger.CashTransactions, ...ledger.ConversionRates];
  const base =
    ledger.EquitySummaryInBase.at(-1)?.currency ??
    ledger.ConversionRates.at(-1)?.base ??
    rated.find(({ fx }) => fx === 1)?.currency ??
    null;
  const dated = rated.flatMap(({ currency, date, fx }) => (date && fx ? { currency, date, fx } : []));
  const byCurrency = groupBy(
    dated.sort((a, b) => a.date.localeCompare(b.date)),
    ({ currency }) => currency,
  );
  return {
    base,
    on(currency, date) {
      if (currency === null) return null;
      if (currency === base) return 1;
      const latest = byCurrency.get(currency)?.findLast((rate) => rate.date <= date);
      return latest && daysBetween(latest.date, date) <= maxAgeDays ? latest.fx : null;
    },
  };
}
