import { z } from "zod";
import { MARKETS } from "../../calendar/market-names.ts";
import { symbol } from "../symbol.ts";

const none = z.strictObject({});
const date = z.iso.date("Use a date as YYYY-MM-DD.");
const instant = z.iso.datetime({ offset: true, error: "Use an RFC 3339 time, such as 2026-11-27T09:30:00-05:00." });
const dateOrInstant = z
  .string()
  .refine((text) => date.or(instant).safeParse(text).success, "Use a date as YYYY-MM-DD, or an RFC 3339 time.");
const venue = z
  .string()
  .regex(/^[A-Za-z0-9.]{1,20}$/, "Use an exchange code such as IBIS.")
  .toUpperCase();
const id = z.string().trim().min(1).max(64);
const eventLimit = z.int().min(1).max(200);

const suggestions = z.strictObject({
  refresh: z.boolean().default(false).describe("Read every quote again, even one a few seconds old"),
  show: z.boolean().default(false).describe("Record in the local audit log that a person was shown this result"),
});

const MAX_WINDOW_MS = 30 * 86_400_000;

/** Each tool's input, by its name without the prefix. The daemon checks a request against the same schema. */
export const INPUTS = {
  status: none,
  account: none,
  positions: z.strictObject({
    symbol: symbol.optional().describe("Only this underlying. Portfolio totals stay whole"),
    type: z
      .string()
      .toLowerCase()
      .pipe(z.enum(["stk", "opt"], "Use stk or opt."))
      .optional()
      .describe("Only stocks (stk) or only options (opt)"),
    view: z.enum(["full", "risk"]).default("full").describe("risk leaves out the single positions"),
  }),
  strategies: none,
  technical: z.strictObject({
    symbols: z.array(symbol).min(1).max(50).describe("Tickers as the broker spells them"),
    benchmark: symbol.default("SPY").describe("The US listing that relative strength is measured against"),
    lookback_days: z.int().min(30).max(800).default(420).describe("Calendar days of history"),
    market: z.enum(["us", "de"]).default("us").describe("de means Xetra, in euros"),
    exchange: venue.optional().describe("Overrides the market's exchange"),
    primary_exchange: venue.optional().describe("Tells apart listings that share a ticker"),
    currency: z
      .string()
      .regex(/^[A-Za-z]{3}$/, "Use a currency such as USD.")
      .toUpperCase()
      .optional()
      .describe("Overrides the market's currency"),
  }),
  calendar: z.strictObject({
    market: z.enum(MARKETS).default("us").describe("US stocks, US options or Xetra"),
    date: date.optional().describe("Stands for noon on that date, on the exchange's clock"),
    at: instant.optional().describe("An exact RFC 3339 instant. It wins over date"),
    days: z.int().min(1).default(14).describe("Calendar dates to list, counting the first. At most 400 are"),
  }),
  regime: z
    .strictObject({
      view: z.enum(["full", "monitor"]).default("full").describe("monitor is the compact form"),
      include_profiles: z.boolean().default(false).describe("Add each indicator's last 30 readings"),
    })
    .refine(({ view, include_profiles }) => view === "full" || !include_profiles, "The monitor view has no profiles."),
  stress: none,
  rules: z.strictObject({
    symbol: symbol.optional().describe("List only this underlying's offenders. Verdicts stay whole"),
  }),
  proposals: suggestions,
  opportunities: suggestions,
  settings: none,
  trading_status: none,
  orders_open: none,
  orders_history: z.strictObject({
    since: dateOrInstant.optional().describe("A date or an RFC 3339 time. By default, seven days before until"),
    until: dateOrInstant.optional().describe("A date, taken as its whole UTC day, or a time. By default, now"),
    limit: z.int().min(1).max(500).default(50).describe("The most orders to list"),
    event_limit: eventLimit.default(20).describe("The most events to list for each"),
  }),
  order_status: z.strictObject({
    id: id.describe("The journal's id (J12), the broker's order id or the permanent id"),
  }),
  reporting: none,
  edge: z.strictObject({
    window: z.enum(["90d", "365d"]).default("365d").describe("How far back from the latest statement"),
    horizon_sessions: z
      .literal([1, 5, 20], "Use 1, 5 or 20.")
      .optional()
      .describe("Closes after each trade. By default, the longest with enough evidence"),
    limit: z.int().min(1).max(100).default(3).describe("The most findings, and the most options, to list"),
    change_id: id.optional().describe("Also show this change at every horizon"),
    option_id: id.optional().describe("Also show this option's activity"),
  }),
  brief: none,
  macro: z
    .strictObject({
      window_start: date.optional().describe("The first date of events. By default, yesterday"),
      window_end: date.optional().describe("The last date of events. By default, seven days from today"),
    })
    .refine(({ window_start, window_end }) => {
      const length = Date.parse(window_end ?? "") - Date.parse(window_start ?? "");
      return (!window_start && !window_end) || (length >= 0 && length <= MAX_WINDOW_MS);
    }, "Give both ends of the window, in order, spanning at most 31 dates."),
};

export type ToolName = keyof typeof INPUTS;
export type Input<Name extends ToolName> = z.output<(typeof INPUTS)[Name]>;
