import { addDays, type IsoDate } from "../../calendar/dates.ts";
import { unique } from "../collections.ts";
import type { Entry } from "./entry.ts";

/** The releases that move a whole market, by the titles that their publishers give them. */
const MAJOR: [string, RegExp][] = [
  ["CPI", /Consumer Price Index/i],
  ["PPI", /Producer Price Index/i],
  ["Jobs", /Employment Situation(?! of)/i],
  ["PCE", /Personal Income and Outlays/i],
  ["GDP", /(Gross Domestic Product|\bGDP\b)(?! (by|for) )/i],
  ["FOMC minutes", /FOMC Minutes/i],
  ["FOMC", /FOMC (Meeting|Press Conference)/i],
  ["ECB", /monetary policy (decision|meeting(?! account))/i],
];
const WEEK_DAYS = 7;

/** Today and the next six days, as `2026-10-14 CPI`. No publisher's text is passed on. */
export function majorReleases(entries: readonly Entry[], today: IsoDate): string[] {
  const end = addDays(today, WEEK_DAYS);
  const found = entries
    .filter(({ date }) => date >= today && date < end)
    .flatMap(({ date, title }) => {
      const [name] = MAJOR.find(([, pattern]) => pattern.test(title)) ?? [];
      return name ? `${date} ${name}` : [];
    });
  return unique(found).sort();
}
