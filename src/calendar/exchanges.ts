import { nyseSpecialDays, type SpecialDays, xetraSpecialDays } from "./holidays.ts";
import type { Market } from "./market-names.ts";

export interface Exchange {
  timezone: string;
  open: string;
  close: string;
  earlyClose: string;
  /** From this year on, early closes rest on custom: no announcement confirms them. */
  provisionalFrom?: number;
  specialDays(year: number): SpecialDays;
  source: string;
  notes: string[];
}

export const COVERAGE = { start: "2019-01-01", end: "2028-12-31" } as const;

const NEW_YORK = {
  timezone: "America/New_York",
  open: "09:30",
  specialDays: nyseSpecialDays,
  source: "NYSE Group holiday and early closing calendars, https://www.nyse.com/markets/hours-calendars",
};

export const EXCHANGES: Record<Market, Exchange> = {
  us: {
    ...NEW_YORK,
    close: "16:00",
    earlyClose: "13:00",
    notes: ["Core session only: pre-market, after-hours and overnight trading are not modelled."],
  },
  "us-options": {
    ...NEW_YORK,
    close: "16:15",
    earlyClose: "13:15",
    notes: [
      "The close is that of index and eligible ETF options. Most single-stock options close 15 minutes earlier.",
      "Product-specific hours, global trading hours and curb sessions are not modelled.",
    ],
  },
  de: {
    timezone: "Europe/Berlin",
    open: "09:00",
    close: "17:30",
    earlyClose: "14:00",
    provisionalFrom: 2023,
    specialDays: xetraSpecialDays,
    source: "Deutsche Börse trading calendar for Xetra",
    notes: ["Xetra's main session only: the closing auction and extended retail hours are not modelled."],
  },
};
