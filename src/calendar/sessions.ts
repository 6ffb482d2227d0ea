import { addDays, dateIn, type IsoDate, isWeekend, localTime } from "./dates.ts";
import { COVERAGE, EXCHANGES } from "./exchanges.ts";
import type { Market } from "./market-names.ts";

export interface TradingSession {
  date: IsoDate;
  state: "regular" | "early_close";
  open: string;
  close: string;
  reason?: string;
  /** The early close is customary, and the exchange has not confirmed it. */
  provisional?: true;
}

export type Session = TradingSession | { date: IsoDate; state: "holiday" | "closed" | "unknown"; reason: string };

/** Time zone arithmetic is slow, and coverage bounds how many sessions there are. */
const known = new Map<string, Readonly<Session>>();

export function sessionOn(market: Market, date: IsoDate): Readonly<Session> {
  if (date < COVERAGE.start || date > COVERAGE.end) return { date, state: "unknown", reason: "Outside coverage" };
  const session = known.get(market + date) ?? deriveSession(market, date);
  known.set(market + date, session);
  return session;
}

function deriveSession(market: Market, date: IsoDate): Session {
  if (isWeekend(date)) return { date, state: "closed", reason: "Weekend" };
  const exchange = EXCHANGES[market];
  const year = Number(date.slice(0, 4));
  const { closed, early } = exchange.specialDays(year);
  const holiday = closed.get(date);
  if (holiday) return { date, state: "holiday", reason: holiday };
  const at = (time: string): string => localTime(exchange.timezone, date, time);
  const reason = early.get(date);
  if (!reason) return { date, state: "regular", open: at(exchange.open), close: at(exchange.close) };
  const provisional = year >= (exchange.provisionalFrom ?? Infinity) ? { provisional: true as const } : {};
  return {
    date,
    state: "early_close",
    open: at(exchange.open),
    close: at(exchange.earlyClose),
    reason,
    ...provisional,
  };
}

export function trades(session: Session): session is TradingSession {
  return "open" in session;
}

/** The date on the exchange's own clock. */
export function marketDate(market: Market, instant: Date): IsoDate {
  return dateIn(EXCHANGES[market].timezone, instant);
}

/** Open from the opening instant up to, not including, the close. Outside coverage it is never open. */
export function isOpenAt(market: Market, instant: Date): boolean {
  const session = sessionOn(market, marketDate(market, instant));
  return trades(session) && new Date(session.open) <= instant && instant < new Date(session.close);
}

/** Trading sessions from `date` on, forwards or backwards, until coverage ends. */
export function* sessionsFrom(market: Market, date: IsoDate, step: 1 | -1 = 1): Generator<TradingSession> {
  for (let day = date; ; day = addDays(day, step)) {
    const session = sessionOn(market, day);
    if (session.state === "unknown") return;
    if (trades(session)) yield session;
  }
}

/** The first session whose open, or close, comes after `instant`. Past coverage there is none. */
export function nextSession(market: Market, edge: "open" | "close", instant: Date): TradingSession | undefined {
  for (const session of sessionsFrom(market, marketDate(market, instant))) {
    if (new Date(session[edge]) > instant) return session;
  }
  return undefined;
}

/** The last session whose open, or close, has come by `instant`. */
export function lastSession(market: Market, edge: "open" | "close", instant: Date): TradingSession | undefined {
  for (const session of sessionsFrom(market, marketDate(market, instant), -1)) {
    if (new Date(session[edge]) <= instant) return session;
  }
  return undefined;
}
