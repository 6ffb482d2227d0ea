import { mapValues, unique } from "../collections.ts";
import type { Maybe } from "../numbers.ts";
import type { Link } from "./link.ts";
import { sentNumber, sentPrice } from "./values.ts";

export interface AccountValue {
  tag: string;
  currency: string;
  value: string;
}

const TOTALS = {
  net_liquidation: "NetLiquidation",
  buying_power: "BuyingPower",
  available_funds: "AvailableFunds",
  excess_liquidity: "ExcessLiquidity",
  total_cash: "TotalCashValue",
  maintenance_margin: "MaintMarginReq",
  initial_margin: "InitMarginReq",
  gross_position_value: "GrossPositionValue",
  cushion: "Cushion",
  look_ahead_available_funds: "LookAheadAvailableFunds",
  look_ahead_excess_liquidity: "LookAheadExcessLiquidity",
  look_ahead_maintenance_margin: "LookAheadMaintMarginReq",
  look_ahead_initial_margin: "LookAheadInitMarginReq",
};

export interface CurrencyBalance {
  currency: string;
  /** Units of the base currency for one of this. */
  exchange_rate: Maybe;
  cash: Maybe;
  net_liquidation: Maybe;
}

export type AccountTotals = Record<keyof typeof TOTALS, Maybe>;

export interface Balances {
  base_currency: string | null;
  totals: AccountTotals;
  currencies: CurrencyBalance[];
}

export function requestSummary(link: Link, account: string): Promise<AccountValue[]> {
  const values: AccountValue[] = [];
  return link.request({
    what: "the account summary",
    send({ id, on, resolve }) {
      on("accountSummary", (requestId, owner, tag, value, currency) => {
        // Ledger rows can come under "All", added up over every account of the login.
        const isOurs = owner === account || (owner === "All" && link.accounts.length === 1);
        if (requestId === id && isOurs) values.push({ tag, value, currency });
      });
      on("accountSummaryEnd", (requestId) => requestId === id && resolve(values));
      link.api.reqAccountSummary(id, "All", [...Object.values(TOTALS), "$LEDGER:ALL"].join());
    },
    cancel: (id) => link.api.cancelAccountSummary(id),
  });
}

/** One tag can arrive once per currency, so a value is known by both, and their order never matters. */
export function balancesFrom(values: readonly AccountValue[]): Balances {
  const sent = new Map(values.map(({ tag, currency, value }) => [`${tag} ${currency}`, value]));
  const ledger = (tag: string, currency: string): string | undefined =>
    sent.get(`$LEDGER-${tag} ${currency}`) ?? sent.get(`${tag} ${currency}`);
  const currenciesOf = (pattern: RegExp): string[] =>
    unique(values.filter(({ tag }) => pattern.test(tag)).map(({ currency }) => currency))
      .filter((currency) => /^[A-Z]{3}$/.test(currency))
      .sort();

  const named = currenciesOf(/^NetLiquidation$/);
  const bases = named.length === 1 ? named : named.filter((name) => sentNumber(ledger("ExchangeRate", name)) === 1);
  const base = bases.length === 1 ? (bases[0] ?? null) : null;
  const total = (tag: string): Maybe => {
    // Beside rows in other currencies, the base currency's row is only one part.
    const isSplit = currenciesOf(new RegExp(`^${tag}$`)).some((currency) => currency !== base);
    return sentNumber(
      sent.get(`${tag} BASE`) ?? (isSplit ? undefined : sent.get(`${tag} ${base}`)) ?? sent.get(`${tag} `),
    );
  };
  return {
    base_currency: base,
    totals: mapValues(TOTALS, total),
    currencies: currenciesOf(/^(\$LEDGER-)?(ExchangeRate|CashBalance|NetLiquidationByCurrency)$/).map((currency) => ({
      currency,
      exchange_rate: currency === base ? 1 : sentPrice(ledger("ExchangeRate", currency)),
      cash: sentNumber(ledger("CashBalance", currency)),
      net_liquidation: sentNumber(ledger("NetLiquidationByCurrency", currency)),
    })),
  };
}
