import { z } from "zod";
import { isOpenAt, lastSession } from "../../calendar/sessions.ts";
import { ToolError } from "../../tools/tool.ts";
import { type Book, buildBook, quotesNeeded } from "../analysis/book.ts";
import { type Earnings, nextEarnings, reportsEarnings } from "../analysis/earnings.ts";
import { assessRegime, type Regime } from "../analysis/regime/regime.ts";
import { indicatorRows } from "../analysis/regime/rows.ts";
import { type MarketSeries, seriesFrom, withPublishedCloses } from "../analysis/regime/series.ts";
import { type KnownStage, MEASURED_STAGES } from "../analysis/rules/rulebook.ts";
import { movingPrice, readTape, type Ticker } from "../analysis/tape.ts";
import type { AccountState } from "../broker/account-reader.ts";
import { listed, targetKey, USD_JPY } from "../broker/contracts.ts";
import type { ReadOptions } from "../broker/history.ts";
import { readCache } from "../daemon/database.ts";
import type { Desk } from "../daemon/desk.ts";
import type { JournalOrder } from "../orders/journal-order.ts";
import { earningsSource } from "../public/earnings-source.ts";
import { SERIES_SOURCES } from "../public/series-sources.ts";
import { isSound, minutesSince, type Observed, type Quality } from "../quality.ts";

export interface Market {
  regime: Regime;
  series: MarketSeries;
}

export const STAGE_KEY = "regime stage";
const storedStage = z.object({ stage: z.enum(MEASURED_STAGES), as_of: z.iso.datetime() });

/** HYG is judged against SPY's 52-week high on each day of its own recent history. */
const REGIME_HISTORY_DAYS = 730;
const REGIME_REUSE_MINUTES = 60;

/** For a tool that has nothing to say without the account. */
export function required<Value>(value: Value | null, { reason }: Quality): Value {
  if (value !== null) return value;
  throw new ToolError(reason?.code ?? "unavailable", reason?.message ?? "The gateway gave nothing.");
}

export async function observeBook(desk: Desk, refresh = false): Promise<Book> {
  const account = await desk.account.read();
  const targets = quotesNeeded(account.value?.holdings ?? []);
  const quotes = await Promise.all(
    targets.map(async (target) => [targetKey(target), await desk.quotes.read(target, refresh)] as const),
  );
  return buildBook(account, new Map(quotes), desk.now());
}

export async function requiredBook(desk: Desk, refresh = false): Promise<Book & { account: AccountState }> {
  const book = await observeBook(desk, refresh);
  return { ...book, account: required(book.account, book.quality.account) };
}

/** The journal as the daemon's own last look left it, unless that is not current. */
export async function observeOrders(desk: Desk): Promise<Observed<JournalOrder[]>> {
  if (!isSound((await desk.orders.unresolved()).quality)) await desk.orders.look();
  return desk.orders.unresolved();
}

export async function observeMarket(desk: Desk): Promise<Market> {
  const { history, quotes, published } = desk;
  const ticker = async (symbol: string): Promise<Ticker> => {
    const quote = await quotes.read(listed(symbol));
    return { quote, bars: await history.read(listed(symbol), REGIME_HISTORY_DAYS, reuseBeside(quote, desk.now())) };
  };
  const [spy, vix, vix3m, hyg, yen, vvix, vix3mCloses, hy_spread, paper, bill] = await Promise.all([
    ticker("SPY"),
    ticker("VIX"),
    ticker("VIX3M"),
    ticker("HYG"),
    history.read(USD_JPY, 365),
    published.read(SERIES_SOURCES.vvix),
    published.read(SERIES_SOURCES.vix3m),
    published.read(SERIES_SOURCES.hy_spread),
    published.read(SERIES_SOURCES.paper),
    published.read(SERIES_SOURCES.bill),
  ]);
  const now = desk.now();
  const series: MarketSeries = {
    spy: seriesFrom(spy, now),
    vix: seriesFrom(vix, now),
    vix3m: withPublishedCloses(seriesFrom(vix3m, now), vix3mCloses),
    hyg: seriesFrom(hyg, now),
    usd_jpy: seriesFrom({ bars: yen }, now),
    ...{ vvix, hy_spread, paper, bill },
  };
  const regime = assessRegime(
    indicatorRows(series, desk.policy.regime, now),
    readTape(spy, vix, now),
    desk.policy.regime,
  );
  const { stage } = regime.lifecycle;
  if (stage !== "data_quality") desk.lastStage = { stage, as_of: now.toISOString() };
  return { regime, series };
}

/** Bars serve for longer while a quote gives today's reading. Those read before a close never stand for it. */
function reuseBeside(quote: Ticker["quote"], now: Date): ReadOptions {
  if (isOpenAt("us", now)) return movingPrice(quote, now) === null ? {} : { reuseMinutes: REGIME_REUSE_MINUTES };
  const sinceClose = minutesSince(lastSession("us", "close", now)?.close ?? null, now);
  return { reuseMinutes: Math.min(REGIME_REUSE_MINUTES, sinceClose) };
}

export async function knownStage(desk: Desk): Promise<KnownStage | null> {
  return desk.lastStage ?? (await readCache(desk.database, STAGE_KEY, storedStage)) ?? null;
}

export async function observeEarnings(desk: Desk, book: Book): Promise<Map<string, Earnings>> {
  const { features, rules } = desk.policy;
  const overrides = desk.config.earnings;
  // Nasdaq knows US listings. Elsewhere the same ticker can be another company.
  const wanted = book.names.filter(({ symbol, positions }) => {
    const isOverridden = (overrides[symbol] ?? "") >= book.today;
    return (
      features.earnings_lookup &&
      !isOverridden &&
      positions[0].currency === "USD" &&
      reportsEarnings(positions, rules.hedge_symbols)
    );
  });
  const found = await Promise.all(
    wanted.map(async ({ symbol }) => {
      const source = earningsSource(symbol);
      desk.inBackground(desk.published.refreshIfDue(source));
      const { value, quality } = await desk.published.read(source);
      return value && quality.as_of ? [[symbol, { ...value, as_of: quality.as_of }] as const] : [];
    }),
  );
  const sources = {
    overrides,
    lookedUp: new Map(found.flat()),
    funds: rules.hedge_symbols,
    freshDays: rules.earnings_fresh_days,
  };
  return new Map(book.names.map((name) => [name.symbol, nextEarnings(name, sources, book.today, book.now)]));
}
