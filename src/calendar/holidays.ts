import { addDays, type IsoDate, isWeekend, weekday } from "./dates.ts";

/** The days of one year that differ from a regular session, each with its reason. A closure beats an early close. */
export interface SpecialDays {
  closed: Map<IsoDate, string>;
  early: Map<IsoDate, string>;
}

const MONDAY = 1;
const THURSDAY = 4;

const NYSE_ONE_OFF_CLOSURES: [IsoDate, string][] = [["2025-01-09", "National Day of Mourning for President Carter"]];

export function nyseSpecialDays(year: number): SpecialDays {
  const thanksgiving = firstFrom(`${year}-11-22`, THURSDAY);
  const closed = new Map([
    // On a Saturday it would move into the old year, where the exchange does not observe it.
    [observed(`${year}-01-01`), "New Year's Day"],
    [firstFrom(`${year}-01-15`, MONDAY), "Martin Luther King, Jr. Day"],
    [firstFrom(`${year}-02-15`, MONDAY), "Washington's Birthday"],
    [addDays(easter(year), -2), "Good Friday"],
    [firstFrom(`${year}-05-25`, MONDAY), "Memorial Day"],
    [observed(`${year}-07-04`), "Independence Day"],
    [firstFrom(`${year}-09-01`, MONDAY), "Labor Day"],
    [thanksgiving, "Thanksgiving Day"],
    [observed(`${year}-12-25`), "Christmas Day"],
    ...NYSE_ONE_OFF_CLOSURES,
  ]);
  if (year >= 2022) closed.set(observed(`${year}-06-19`), "Juneteenth");
  const early = new Map([
    [`${year}-07-03`, "Day before Independence Day"],
    [addDays(thanksgiving, 1), "Day after Thanksgiving"],
    [`${year}-12-24`, "Christmas Eve"],
  ]);
  return { closed, early };
}

export function xetraSpecialDays(year: number): SpecialDays {
  const closed = new Map([
    [`${year}-01-01`, "New Year's Day"],
    [addDays(easter(year), -2), "Good Friday"],
    [addDays(easter(year), 1), "Easter Monday"],
    [`${year}-05-01`, "Labour Day"],
    [`${year}-12-24`, "Christmas Eve"],
    [`${year}-12-25`, "Christmas Day"],
    [`${year}-12-26`, "Boxing Day"],
    [`${year}-12-31`, "New Year's Eve"],
  ]);
  if (year <= 2021) closed.set(addDays(easter(year), 50), "Whit Monday").set(`${year}-10-03`, "Day of German Unity");
  let lastSession = `${year}-12-30`;
  while (isWeekend(lastSession)) lastSession = addDays(lastSession, -1);
  return { closed, early: new Map([[lastSession, "Last session of the year"]]) };
}

function firstFrom(date: IsoDate, day: number): IsoDate {
  return addDays(date, (day - weekday(date) + 7) % 7);
}

function observed(date: IsoDate): IsoDate {
  if (!isWeekend(date)) return date;
  return addDays(date, weekday(date) === 0 ? 1 : -1);
}

/** The Sunday after the paschal full moon. The lunar correction used here holds from 1900 to 2199. */
function easter(year: number): IsoDate {
  const cycle = year % 19;
  const daysToFullMoon = (19 * cycle + 24) % 30;
  const isShortened = daysToFullMoon === 29 || (daysToFullMoon === 28 && cycle > 10);
  return firstFrom(addDays(`${year}-03-22`, daysToFullMoon - (isShortened ? 1 : 0)), 0);
}
