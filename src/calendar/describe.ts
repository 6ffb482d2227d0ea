import { addDays, type IsoDate, localTime } from "./dates.ts";
import { COVERAGE, EXCHANGES } from "./exchanges.ts";
import type { Market } from "./market-names.ts";
import { isOpenAt, marketDate, nextSession, type Session, sessionOn } from "./sessions.ts";

export interface CalendarQuery {
  market: Market;
  /** Stands for noon on that date, on the exchange's clock. */
  date?: IsoDate;
  /** An exact instant. It wins over `date`. */
  at?: string;
  days?: number;
}

export interface CalendarView {
  market: Market;
  timezone: string;
  source: string;
  coverage: typeof COVERAGE;
  as_of: string;
  at: string;
  is_open: boolean;
  next_open: string | null;
  next_close: string | null;
  session: Session;
  sessions: Session[];
  notes: string[];
}

export const DEFAULT_DAYS = 14;
const MAX_DAYS = 400;

export function describeCalendar({ market, date, at, days = DEFAULT_DAYS }: CalendarQuery, now: Date): CalendarView {
  const { timezone, source, notes } = EXCHANGES[market];
  const asked = at ?? (date ? localTime(timezone, date, "12:00") : now.toISOString());
  const instant = new Date(asked);
  const first = marketDate(market, instant);
  const sessions = Array.from({ length: Math.min(days, MAX_DAYS) }, (_, day) => sessionOn(market, addDays(first, day)));
  return {
    market,
    timezone,
    source,
    coverage: COVERAGE,
    as_of: now.toISOString(),
    at: asked,
    is_open: isOpenAt(market, instant),
    next_open: nextSession(market, "open", instant)?.open ?? null,
    next_close: nextSession(market, "close", instant)?.close ?? null,
    session: sessionOn(market, first),
    sessions,
    notes: [...notes, "Closures announced after this version was built are not known.", ...caveats(sessions, days)],
  };
}

function caveats(sessions: Session[], daysAsked: number): string[] {
  const notes = sessions
    .filter((session) => "provisional" in session)
    .map(({ date }) => `The early close on ${date} is provisional: the exchange decides it each year.`);
  if (sessions.some(({ state }) => state === "unknown")) {
    notes.push(`Dates outside ${COVERAGE.start} to ${COVERAGE.end} are unknown. Update Canon for later years.`);
  }
  if (daysAsked > MAX_DAYS) notes.push(`Only the first ${MAX_DAYS} dates are listed.`);
  return notes;
}
