import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { addDays, daysBetween } from "./dates.ts";
import { describeCalendar } from "./describe.ts";
import { MARKETS } from "./market-names.ts";
import { isOpenAt, lastSession, nextSession, sessionOn, trades } from "./sessions.ts";

const dateRange = (from, to) => Array.from({ length: daysBetween(from, to) + 1 }, (_, index) => addDays(from, index));

const reference = process.env.CANON_REFERENCE_DATA;
const now = new Date("2026-03-10T15:00:00Z");
const days = (market, year, state) =>
  dateRange(`${year}-01-01`, `${year}-12-31`)
    .filter((date) => sessionOn(market, date).state === state)
    .map((date) => date.slice(5));

describe.skipIf(!reference)("against outside tables", () => {
  const read = (name) => readFileSync(join(reference, "desk/calendar", name), "utf8");

  test.each([
    ["us", "xnys-2019-2023.csv"],
    ["de", "xetr-2019-2023.csv"],
  ])("%s has exactly the sessions of %s", (market, file) => {
    const rows = read(file).trim().split("\n").slice(1);
    const expected = rows.map((row) => row.split(",").slice(1, 3).map(Date.parse));
    const ours = dateRange("2019-01-01", rows.at(-1).slice(0, 10))
      .map((date) => sessionOn(market, date))
      .filter(trades);
    expect(ours.map(({ open, close }) => [Date.parse(open), Date.parse(close)])).toEqual(expected);
  });

  test("2026 to 2028 have exactly the published closures and early closes", () => {
    const rows = [...read("HOLIDAYS-2026-2028.md").matchAll(/^\|(20\d\d)\|(.+)\|(.+)\|$/gm)];
    expect(rows).toHaveLength(6);
    for (const [index, [, year, closed, early]] of rows.entries()) {
      const market = index < 3 ? "us" : "de";
      expect([days(market, year, "holiday"), days(market, year, "early_close")]).toEqual([
        closed.split(", "),
        early.split(", "),
      ]);
    }
  });
});

test.each([
  ["us", 2023, "01-02 01-16 02-20 04-07 05-29 06-19 07-04 09-04 11-23 12-25", "07-03 11-24"],
  ["us", 2024, "01-01 01-15 02-19 03-29 05-27 06-19 07-04 09-02 11-28 12-25", "07-03 11-29 12-24"],
  ["us", 2025, "01-01 01-09 01-20 02-17 04-18 05-26 06-19 07-04 09-01 11-27 12-25", "07-03 11-28 12-24"],
  ["de", 2023, "04-07 04-10 05-01 12-25 12-26", "12-29"],
  ["de", 2024, "01-01 03-29 04-01 05-01 12-24 12-25 12-26 12-31", "12-30"],
  ["de", 2025, "01-01 04-18 04-21 05-01 12-24 12-25 12-26 12-31", "12-30"],
])("%s in %i has its known closures and early closes", (market, year, closed, early) => {
  expect([days(market, year, "holiday").join(" "), days(market, year, "early_close").join(" ")]).toEqual([
    closed,
    early,
  ]);
});

test("a date means local noon, an instant wins over it, and days count that date", () => {
  const query = { market: "us", date: "2026-11-27", days: 3 };
  const view = describeCalendar(query, now);
  expect(view).toMatchObject({ is_open: true, session: { close: "2026-11-27T13:00:00-05:00" } });
  expect(view.sessions.map(({ state }) => state)).toEqual(["early_close", "closed", "closed"]);
  const late = describeCalendar({ ...query, at: "2026-11-26T02:00:00Z" }, now);
  expect(late).toMatchObject({ is_open: false, session: { date: "2026-11-25" } });
  expect(late.next_open).toBe("2026-11-27T09:30:00-05:00");
  expect(describeCalendar({ market: "us" }, now).sessions).toHaveLength(14);
  expect(describeCalendar({ market: "us", days: 999 }, now).sessions).toHaveLength(400);
});

test("options close a quarter of an hour later, on half days too", () => {
  expect(sessionOn("us-options", "2026-11-25").close).toBe("2026-11-25T16:15:00-05:00");
  expect(sessionOn("us-options", "2026-11-27").close).toBe("2026-11-27T13:15:00-05:00");
});

test("a customary early close says that it is provisional", () => {
  const view = describeCalendar({ market: "de", date: "2027-12-30" }, now);
  expect(view.session).toMatchObject({ state: "early_close", provisional: true });
  expect(view.notes.join()).toContain("2027-12-30 is provisional");
});

test.each(["2018-12-31", "2029-01-02", "2029-01-06", "9999-12-31"])("%s is unknown, with no next opening", (date) => {
  const view = describeCalendar({ market: "us", date }, now);
  expect(view).toMatchObject({ is_open: false, next_open: null, session: { state: "unknown" } });
});

test("a market is open exactly when its latest event was an opening", () => {
  const instants = fc.date({ min: new Date("2019-01-10"), max: new Date("2028-12-20"), noInvalidDate: true });
  fc.assert(
    fc.property(fc.constantFrom(...MARKETS), instants, (market, at) => {
      const running = lastSession(market, "open", at).date === nextSession(market, "close", at).date;
      expect(isOpenAt(market, at)).toBe(running);
    }),
  );
});
