import type { IsoDate } from "../../calendar/dates.ts";
import {
  cents,
  closeOf,
  compact,
  type Listing,
  marketValue,
  multiplierOf,
  netLiquidation,
  type World,
} from "./world.ts";

type Row = Record<string, string | number>;

/** Sessions ago, symbol and signed quantity. With what was held before, they lead to the world's positions. */
const STOCK_TRADES: [number, string, number][] = [
  [230, "NVDA", 200],
  [205, "AAPL", 100],
  [180, "MSFT", 90],
  [150, "AAPL", 120],
  [128, "NVDA", -100],
  [104, "SAP", 50],
  [88, "AAPL", 110],
  [58, "NVDA", 90],
  [52, "MSFT", 30],
  [44, "AAPL", 70],
  [33, "NVDA", -40],
  [26, "MSFT", -60],
];
const DEPOSIT = { sessionsAgo: 40, amount: 10_000 };

/** The world's Flex statement for a period. */
export function statementFor(world: World, from: IsoDate, to: IsoDate): string {
  const { sessions, rates, accounts } = world;
  const days = sessions
    .map((date, index) => ({ date, ago: sessions.length - 1 - index }))
    .filter(({ date }) => date >= from && date <= to);
  const describe = (listing: Listing): Row => {
    const { conId, symbol, secType, currency, option } = listing;
    const description = [symbol, option?.expiry, option?.strike, option?.right].filter(Boolean).join(" ");
    return {
      conid: conId,
      symbol,
      description,
      assetCategory: secType,
      currency,
      multiplier: multiplierOf(listing),
      fxRateToBase: rates[currency] ?? 1,
    };
  };
  const trades = days.flatMap(({ date, ago }) =>
    tradesOf(world)
      .filter((trade) => trade.ago === ago)
      .map(({ listing, quantity, realized }): Row => {
        const price = cents(closeOf(listing, ago) * 0.998);
        const costs = { ibCommission: -1, ibCommissionCurrency: listing.currency, taxes: 0 };
        return {
          ...describe(listing),
          ...costs,
          tradeDate: compact(date),
          dateTime: `${compact(date)};104500`,
          quantity,
          tradePrice: price,
          fifoPnlRealized: realized,
          levelOfDetail: "EXECUTION",
        };
      }),
  );
  const last = days.at(-1);
  const positions = world.positions.flatMap((held): Row[] => {
    const { listing, cost } = held;
    const later = tradesOf(world).filter((trade) => trade.listing === listing && trade.ago < (last?.ago ?? 0));
    const quantity = later.reduce((left, trade) => left - trade.quantity, held.quantity);
    if (!last || quantity === 0) return [];
    const value = marketValue({ ...held, quantity });
    return [
      {
        ...describe(listing),
        reportDate: compact(last.date),
        position: quantity,
        positionValue: value,
        fifoPnlUnrealized: cents(value - cost * quantity * multiplierOf(listing)),
      },
    ];
  });
  const deposits = days
    .filter(({ ago }) => ago === DEPOSIT.sessionsAgo)
    .map(({ date }) => ({
      type: "Deposits/Withdrawals",
      currency: "USD",
      fxRateToBase: 1,
      amount: DEPOSIT.amount,
      reportDate: compact(date),
    }));
  const equity = days.map(({ date, ago }) => ({
    reportDate: compact(date),
    currency: "USD",
    total: cents(netLiquidation(world) * (1 - ago / 2_000) - (ago > DEPOSIT.sessionsAgo ? DEPOSIT.amount : 0)),
  }));
  return [
    '<FlexQueryResponse queryName="Simulated" type="AF"><FlexStatements count="1">',
    `<FlexStatement accountId="${accounts[0]}" fromDate="${compact(from)}" toDate="${compact(to)}">`,
    section("EquitySummaryInBase", "EquitySummaryByReportDateInBase", equity),
    section("OpenPositions", "OpenPosition", positions),
    section("Trades", "Trade", trades),
    section("CashTransactions", "CashTransaction", deposits),
    section(
      "SecuritiesInfo",
      "SecurityInfo",
      world.positions.map(({ listing }) => describe(listing)),
    ),
    section(
      "ConversionRates",
      "ConversionRate",
      days.map(({ date }) => ({
        reportDate: compact(date),
        fromCurrency: "EUR",
        toCurrency: "USD",
        rate: rates.EUR ?? -1,
      })),
    ),
    "<OptionEAE/><CorporateActions/><Transfers/></FlexStatement></FlexStatements></FlexQueryResponse>",
  ].join("\n");
}

/** Each option was opened in one trade, and the first of them was then partly closed. */
function tradesOf({ positions }: World): { ago: number; listing: Listing; quantity: number; realized: number }[] {
  const [first, ...options] = positions.filter(({ listing }) => listing.option);
  return [
    ...STOCK_TRADES.flatMap(([ago, symbol, quantity]) => {
      const listing = positions.find((held) => held.listing.symbol === symbol && !held.listing.option)?.listing;
      return listing ? { ago, listing, quantity, realized: 0 } : [];
    }),
    ...options.map(({ listing, quantity }) => ({ ago: 12, listing, quantity, realized: 0 })),
    ...(first
      ? [
          { ago: 15, listing: first.listing, quantity: first.quantity - 1, realized: 0 },
          { ago: 6, listing: first.listing, quantity: 1, realized: 86.5 },
        ]
      : []),
  ];
}

function section(name: string, rowName: string, rows: Row[]): string {
  const attributes = (row: Row): string =>
    Object.entries(row)
      .map(([key, value]) => `${key}="${value}"`)
      .join(" ");
  return `<${name}>${rows.map((row) => `<${rowName} ${attributes(row)}/>`).join("\n")}</${name}>`;
}
