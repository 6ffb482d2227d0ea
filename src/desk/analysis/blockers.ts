import { isSound } from "../quality.ts";
import type { Book } from "./book.ts";

export interface Blocker {
  code: string;
  message: string;
  action: string;
}

const BLOCKERS = {
  positions_not_current: ["The positions are old or incomplete.", "Check `canary status`, then read again."],
  orders_unknown: ["The working orders cannot be seen.", "Check `canary orders-open`."],
  reconcile_required: [
    "The stops on record do not match the holding.",
    "Check them with the broker, then see `canary reconcile`.",
  ],
  missing_quote: ["There is no two-sided quote.", "Read again while the market is open."],
  wide_spread: ["The spread is too wide for a fair price.", "Read again when the market is more liquid."],
  missing_spot: ["The underlying has no price.", "Check the market data subscription."],
  missing_greeks: ["The option has no theta.", "Read again while the options market is open."],
  missing_value: ["A price or exchange rate is missing.", "Check `canary positions`."],
  covers_short_option: ["Reducing this would leave a short option less covered.", "Review the name's legs together."],
  unit_above_cap: [
    "One unit is worth more than the cap on a trim.",
    "Raise proposals.trim.max_notional, or decide by hand.",
  ],
  options_market_closed: ["The options market is closed.", "Read again during options hours."],
  quote_not_live: ["A quote is delayed, frozen or too old.", "Read again with refresh, on live market data."],
  unsupported_contract: [
    "Only US-dollar options on stocks and ETFs are assessed.",
    "Check the contract's exercise terms with the broker.",
  ],
} as const;

/** The blockers whose condition holds. */
export function blockers(book: Book, conditions: Partial<Record<keyof typeof BLOCKERS, boolean>>): Blocker[] {
  const all = { positions_not_current: !isSound(book.quality.positions), ...conditions };
  return Object.entries(BLOCKERS)
    .filter(([code]) => all[code as keyof typeof all])
    .map(([code, [message, action]]) => ({ code, message, action }));
}
