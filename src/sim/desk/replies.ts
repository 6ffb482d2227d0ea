import { maintenanceMargin } from "./margin.ts";
import { completedOrderFrame, contractFields, executionFrame, openOrderFrames } from "./order-frames.ts";
import { type Field, notice } from "./wire.ts";
import {
  cents,
  closeOf,
  compact,
  inDollars,
  type Listing,
  marketValue,
  multiplierOf,
  netLiquidation,
  valuationOf,
  type World,
} from "./world.ts";

/** The frames that answer a request, given its fields. */
export type Reply = (request: string[], world: World) => Field[][];

export const REQUEST = {
  quote: "1",
  accountUpdates: "6",
  executions: "7",
  openOrders: "16",
  history: "20",
  time: "49",
  summary: "62",
  start: "71",
  pnl: "92",
  positionPnl: "94",
  completedOrders: "99",
} as const;

export const REPLIES: Record<string, Reply> = {
  [REQUEST.start]: (_, { accounts }) => [
    [15, 1, accounts.join()],
    [9, 1, 1],
    notice(2104, "Market data farm connection is OK:simfarm"),
    notice(2106, "HMDS data farm connection is OK:simhmds"),
  ],
  [REQUEST.time]: () => [[49, 1, Math.floor(Date.now() / 1000)]],
  [REQUEST.summary]: ([, , id = ""], world) => [
    ...world.accounts.flatMap((account) =>
      accountValues(holdingsOf(account, world)).map((row) => [63, 1, id, account, ...row]),
    ),
    [64, 1, id],
  ],
  [REQUEST.accountUpdates]: ([, , subscribes, account = ""], world) =>
    subscribes === "1" ? portfolio(account, holdingsOf(account, world)) : [],
  [REQUEST.pnl]: ([, id = "", account = ""], world) => {
    const { positions } = holdingsOf(account, world);
    const total = (of: typeof dailyPnl): number =>
      cents(positions.reduce((sum, held) => sum + inDollars(world, of(held), held.listing), 0));
    return [[94, id, total(dailyPnl), total(unrealizedPnl), 0]];
  },
  [REQUEST.positionPnl]: ([, id = "", , , conId], world) =>
    world.positions
      .filter(({ listing }) => listing.conId === Number(conId))
      .map((held) => [95, id, held.quantity, dailyPnl(held), unrealizedPnl(held), 0, marketValue(held)]),
  [REQUEST.quote]: ([, , id = "", ...contract], world) =>
    aboutListing(id, contract, world, (listing) => ticks(id, listing)),
  [REQUEST.history]: ([, id = "", ...rest], world) =>
    aboutListing(id, rest, world, (listing) => [bars(id, listing, Number.parseInt(rest[15] ?? "1", 10), world)]),
  [REQUEST.openOrders]: (_, { orders, accounts }) => [
    ...orders
      .filter(({ status }) => status.endsWith("Submitted"))
      .flatMap((order) => openOrderFrames(order, accounts[0])),
    [53, 1],
  ],
  [REQUEST.completedOrders]: (_, { orders, accounts }) => [
    ...orders
      .filter(({ status }) => !status.endsWith("Submitted"))
      .map((order) => completedOrderFrame(order, accounts[0])),
    [102],
  ],
  [REQUEST.executions]: ([, , id = ""], world) => [
    ...world.orders.filter(({ filled }) => filled > 0).map((order) => executionFrame(id, order, world)),
    [55, 1, id],
  ],
};

const NO_PRICE = -1;

type Held = World["positions"][number];

/** Accounts after the first hold only cash. */
function holdingsOf(account: string, world: World): World {
  return account === world.accounts[0] ? world : { ...world, positions: [], cash: 5_000 };
}

function accountValues(world: World): Field[][] {
  const total = netLiquidation(world);
  const gross = cents(
    world.positions.reduce((sum, held) => sum + Math.abs(inDollars(world, marketValue(held), held.listing)), 0),
  );
  const maintenance = cents(maintenanceMargin(world));
  const initial = cents(maintenance * 1.2);
  const margins = {
    MaintMarginReq: maintenance,
    InitMarginReq: initial,
    ExcessLiquidity: total - maintenance,
    AvailableFunds: total - initial,
  };
  const totals = {
    NetLiquidation: total,
    TotalCashValue: world.cash,
    GrossPositionValue: gross,
    BuyingPower: 4 * (total - initial),
    ...margins,
  };
  const ledger = Object.entries(world.rates).flatMap(([currency, rate]) => {
    const cash = currency === "USD" ? world.cash : 0;
    const value = world.positions
      .filter(({ listing }) => listing.currency === currency)
      .reduce((sum, held) => sum + marketValue(held), cash);
    return Object.entries({ ExchangeRate: rate, CashBalance: cash, NetLiquidationByCurrency: value }).map((row) => [
      ...row,
      currency,
    ]);
  });
  return [
    ...Object.entries(totals).map(([tag, amount]) => [tag, cents(amount), "USD"]),
    ...Object.entries(margins).map(([tag, amount]) => [`LookAhead${tag}`, cents(amount), "USD"]),
    ["Cushion", margins.ExcessLiquidity / total, ""],
    ...ledger,
  ];
}

function portfolio(account: string, world: World): Field[][] {
  const rows = world.positions.map((held) => {
    const { listing, quantity, cost } = held;
    return [
      7,
      8,
      ...contractFields(listing),
      quantity,
      listing.price,
      marketValue(held),
      cents(cost * multiplierOf(listing)),
      unrealizedPnl(held),
      0,
      account,
    ];
  });
  return [[6, 2, "AccountReady", "true", "", account], ...rows, [54, 1, account]];
}

function dailyPnl({ listing, quantity }: Held): number {
  return cents((listing.price - closeOf(listing, 1)) * quantity * multiplierOf(listing));
}

function unrealizedPnl({ listing, quantity, cost }: Held): number {
  return cents((listing.price - cost) * quantity * multiplierOf(listing));
}

function aboutListing(
  id: string,
  [conId, symbol, secType]: string[],
  world: World,
  answer: (listing: Listing) => Field[][],
): Field[][] {
  const listing = world.listings.find((known) =>
    Number(conId)
      ? known.conId === Number(conId)
      : known.symbol === symbol && !known.option && (known.secType === "CASH") === (secType === "CASH"),
  );
  return listing ? answer(listing) : [notice(200, "No security definition has been found for the request", id)];
}

function ticks(id: string, listing: Listing): Field[][] {
  const { price, halfSpread, option } = listing;
  const bid = price > halfSpread ? cents(price - halfSpread) : NO_PRICE;
  const prices = { 4: price, 9: closeOf(listing, 1), 1: bid, 2: cents(price + halfSpread) };
  const frames = [[58, 1, id, 1], ...Object.entries(prices).map(([tick, value]) => [1, 6, id, tick, value, 100, 0])];
  if (!option) return frames;
  const { delta, gamma, vega, theta } = valuationOf(option);
  return [...frames, [21, id, 13, 0, option.volatility, delta, price, 0, gamma, vega, theta, option.underlying.price]];
}

function bars(id: string, listing: Listing, years: number, { sessions }: World): Field[] {
  const dates = sessions.slice(-years * 252);
  const rows = dates.flatMap((date, index) => {
    const ago = dates.length - 1 - index;
    const [open, close] = [closeOf(listing, ago + 1), closeOf(listing, ago)];
    const reach = listing.swing / 5;
    const volume = listing.secType === "STK" ? 2_000_000 + 10_000 * (ago % 37) : -1;
    return [
      compact(date),
      open,
      cents(Math.max(open, close) * (1 + reach)),
      cents(Math.min(open, close) * (1 - reach)),
      close,
      volume,
      close,
      1,
    ];
  });
  return [17, id, compact(dates[0] ?? ""), compact(dates.at(-1) ?? ""), dates.length, ...rows];
}
