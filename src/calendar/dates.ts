import { DateTime } from "luxon";

/** A calendar date, YYYY-MM-DD, in no time zone. Dates compare as strings. */
export type IsoDate = string;

export const DAY_MS = 86_400_000;

export function addDays(date: IsoDate, days: number): IsoDate {
  return new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, -14);
}

export function daysBetween(from: IsoDate, to: IsoDate): number {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS;
}

/** Sunday is 0. */
export function weekday(date: IsoDate): number {
  return new Date(date).getUTCDay();
}

export function isWeekend(date: IsoDate): boolean {
  return weekday(date) % 6 === 0;
}

export function dateIn(zone: string, instant: Date): IsoDate {
  return DateTime.fromJSDate(instant, { zone }).toFormat("yyyy-MM-dd", { locale: "en-US" });
}

/** The RFC 3339 instant at which clocks in `zone` show HH:MM on that date. */
export function localTime(zone: string, date: IsoDate, time: string): string {
  const instant = DateTime.fromISO(`${date}T${time}`, { zone }).toISO({ suppressMilliseconds: true });
  if (instant === null) throw new RangeError(`${date} ${time} is not a date and time.`);
  return instant;
}

/** Reads a date in one of Luxon's formats, with English month names. A date that does not exist is `null`. */
export function parseDate(text: string, format: string): IsoDate | null {
  return DateTime.fromFormat(text, format, { zone: "utc", locale: "en-US" }).toISODate();
}
