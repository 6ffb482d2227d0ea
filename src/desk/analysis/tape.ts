import { isOpenAt, marketDate, sessionOn, trades } from "../../calendar/sessions.ts";
import type { Bar } from "../broker/history.ts";
import type { Quote } from "../broker/quotes.ts";
import { type Maybe, percentChange } from "../numbers.ts";
import { current, isSound, type Observed, partial, type Quality } from "../quality.ts";

/** Today's move in SPY and VIX, in percent. On a date with no session there is none. */
export interface Tape {
  spy_change_pct: Maybe;
  vix_change_pct: Maybe;
  quality: Quality;
}

export interface Ticker {
  quote: Observed<Quote>;
  bars: Observed<Bar[]>;
}

export function readTape(spy: Ticker, vix: Ticker, now: Date): Tape {
  const session = sessionOn("us", marketDate("us", now));
  const quality = current("gateway", now.toISOString());
  if (session.state === "holiday" || session.state === "closed")
    return { spy_change_pct: null, vix_change_pct: null, quality };
  const hasOpened = !trades(session) || now >= new Date(session.open);
  const changes = { spy_change_pct: dayChange(spy, hasOpened, now), vix_change_pct: dayChange(vix, hasOpened, now) };
  if (!hasOpened || !Object.values(changes).includes(null)) return { ...changes, quality };
  return {
    ...changes,
    quality: partial(quality, { code: "tape_missing", message: "Today's move in SPY or VIX is not known." }),
  };
}

/** The latest price, if the quote is following the market and is not a leftover. */
export function movingPrice({ value, quality }: Observed<Quote>, now: Date): Maybe {
  if (!value || !isSound(quality)) return null;
  return value.data_type.endsWith("frozen") && isOpenAt("us", now) ? null : value.last;
}

function dayChange({ quote, bars }: Ticker, hasOpened: boolean, now: Date): Maybe {
  // Before the open, the quote's own "close" can still be the one before last.
  if (hasOpened) return percentChange(quote.value?.previous_close ?? null, movingPrice(quote, now));
  const yesterday = isSound(bars.quality)
    ? bars.value?.findLast(({ date }) => date < marketDate("us", now))
    : undefined;
  return quote.value?.data_type === "live" ? percentChange(yesterday?.close ?? null, movingPrice(quote, now)) : null;
}
