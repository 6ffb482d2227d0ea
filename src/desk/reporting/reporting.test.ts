import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratchDirectory } from "../../../test/harness/scratch.ts";
import { addDays, daysBetween } from "../../calendar/dates.ts";
import { flexFailure } from "../../sim/desk/web.ts";
import { FLEX, testDesk } from "../desk.fixture.ts";
import { isCovered } from "./extents.ts";
import { flexXml, trade } from "./flex.fixture.ts";
import { nextSpan } from "./flex-sync.ts";
import { flexDate, flexTime } from "./flex-values.ts";
import { reportingHealth } from "./health.ts";
import { parseStatements } from "./statement.ts";
import { storedRecord } from "./statement-store.ts";

function importText(t, text) {
  const path = join(scratchDirectory(), "a statement.xml");
  writeFileSync(path, text);
  return t.call("import", { path });
}
const synced = (t) => t.desk.flex.catchUp(t.desk.flexCredentials);
const flexCalls = (t) => t.fetched.filter((url) => url.includes("FlexWebService"));

describe.skipIf(!process.env.CANON_REFERENCE_DATA)("statements from other projects' samples", () => {
  const sample = (name) => `${process.env.CANON_REFERENCE_DATA}/desk/flex/${name}.xml`;

  test.each([
    [
      "options_future_2025",
      { Trades: 39, OpenPositions: 11, OptionEAE: 13, CashTransactions: 52 },
      { Trades: { date: "2025-01-10", symbol: "FHZN", quantity: 10, price: 215, commission: -2.09, taxes: null } },
    ],
    [
      "corporate_action_2025",
      { Trades: 1, OpenPositions: 1, CorporateActions: 2 },
      { Trades: { date: "2025-08-07", time: "104523", fx: 0.94089 }, OpenPositions: { quantity: 24 } },
    ],
    [
      "legacy-2013",
      { Trades: 14, CorporateActions: 5, CashTransactions: 7 },
      { Trades: { date: "2013-04-01", time: "093406", quantity: 5000 }, CorporateActions: { date: "2013-03-05" } },
    ],
    [
      "conversion-rates-2023",
      { Trades: 8, ConversionRates: 720 },
      { ConversionRates: { date: "2023-02-01", currency: "MXN", fx: 0.048833 }, CashTransactions: { amount: 1500 } },
    ],
    [
      "nav-rows-fragment",
      { Trades: 0, EquitySummaryInBase: 2 },
      { EquitySummaryInBase: { date: "2023-03-01", total: 7674.265297533 } },
    ],
  ])("%s loads, and a second time changes nothing", async (name, rows, firstRows) => {
    const [{ ledger, account }] = parseStatements(readFileSync(sample(name), "utf8"));
    for (const [section, first] of Object.entries(firstRows)) expect(ledger[section][0]).toMatchObject(first);
    const t = await testDesk({ config: { account }, web: null });
    expect(await t.call("import", { path: sample(name) })).toMatchObject({ executions: rows.Trades, rows });
    const stored = await storedRecord(t.desk.database, account);
    expect(stored.ledger.Trades).toHaveLength(rows.Trades);
    expect(await t.call("import", { path: sample(name) })).toMatchObject({ executions: rows.Trades, changed: 0 });
    expect(await storedRecord(t.desk.database, account)).toEqual(stored);
    expect(await t.call("edge")).toMatchObject({
      coverage: { scored: 0 },
      account_pnl: { pnl: null },
      quality: { freshness: "stale" },
    });
  });
});

test("every date format that Flex offers reads alike, except those with slashes", () => {
  const day = fc.integer({ min: 0, max: 9000 }).map((days) => addDays("2005-01-01", days));
  fc.assert(
    fc.property(
      day,
      fc.constantFrom(";", " ", ", ", ",", ""),
      fc.constantFrom("155425", "15:54:25", "15:54:25 EST"),
      (date, separator, time) => {
        const named = new Date(date)
          .toUTCString()
          .slice(5, 16)
          .replace(/ (\w+) \d\d/, "-$1-");
        for (const written of [date, date.replaceAll("-", "")]) {
          expect([flexDate(written), flexTime(written)]).toEqual([date, null]);
          expect([flexDate(written + separator + time), flexTime(written + separator + time)]).toEqual([
            date,
            "155425",
          ]);
        }
        expect(flexDate(`${named};${time}`)).toBe(date);
      },
    ),
    { seed: 7 },
  );
  expect(() => flexDate("03/04/2026")).toThrow(/day first or month first/);
});

test("a summary row dated MULTI, unknown attributes, a byte-order mark and CRLF are harmless", async () => {
  const clean = flexXml({ Trades: [trade("20260302", 10, 100)] });
  const odd = clean
    .replace(
      "<Trades>",
      '<Trades><SymbolSummary tradeDate="MULTI" quantity="10"/><Trade levelOfDetail="ORDER" tradeDate="MULTI"/>',
    )
    .replace("<Trade conid", '<Trade newField="1,2/3" conid')
    .replace("<Transfers>", "<NewSection><Row/></NewSection><Transfers>");
  expect(parseStatements(odd)).toEqual(parseStatements(clean));
  const t = await testDesk({ web: null });
  expect(await importText(t, `\uFEFF\r\n<?xml version="1.0"?>\r\n${odd.replaceAll("\n", "\r\n")}`)).toMatchObject({
    executions: 1,
    changed: 1,
  });
});

test.each([
  [/empty/, "\r\n"],
  [/neither Flex XML nor Flex CSV/, "Dear client,\n"],
  [/cut short/, flexXml({ Trades: [trade("20260302", 10, 100)] }).slice(0, -30)],
  [/document type/, `<!DOCTYPE a [<!ENTITY b "c">]>${flexXml()}`],
  [/no Flex statement/, flexFailure(1012)],
  [/not a number/, flexXml({ Trades: [trade("20260302", "1,000", 100)] })],
  [/not a date/, flexXml({ Trades: [trade("20260230", 10, 100)] })],
])("a bad file is refused whole: %s", (message, text) => {
  expect(() => parseStatements(text)).toThrow(message);
});

test("overlapping statements count each fill once, identical fills included, and a thinner one erases nothing", async () => {
  const t = await testDesk({ web: null });
  const twins = [trade("20260302", 10, 100, { ibCommission: -1 }), trade("20260302", 10, 100, { ibCommission: -1 })];
  await importText(t, flexXml({ Trades: twins }, { to: "20260331" }));
  await importText(
    t,
    flexXml(
      { Trades: [...twins.map((row) => ({ ...row, ibCommission: undefined })), trade("20260401", 5, 100)] },
      { from: "20260301" },
    ),
  );
  await importText(t, flexXml({ Trades: twins }, { account: "U2" }));
  expect((await storedRecord(t.desk.database, "U1")).ledger.Trades.map(({ commission }) => commission)).toEqual([
    -1, -1, 0,
  ]);
});

test("health tells an absent section from an empty one, and names missing fields", () => {
  const healthOf = (sections, today = "2026-07-02") => reportingHealth(parseStatements(flexXml(sections)), null, today);
  expect([healthOf({ ConversionRates: null }).state, healthOf({}, "2026-07-06").state]).toEqual([
    "current",
    "action_required",
  ]);
  const { state, sections } = healthOf({ Transfers: null, Trades: [trade("20260302", 1, 1, { taxes: undefined })] });
  expect(state).toBe("action_required");
  expect(Object.fromEntries(sections.map(({ name, ...rest }) => [name, rest]))).toMatchObject({
    Transfers: { state: "absent" },
    OptionEAE: { state: "empty" },
    Trades: { state: "present", missing_fields: ["taxes"] },
  });
});

test("however long the daemon was away, its requests leave no gap in the last year and none is longer", () => {
  fc.assert(
    fc.property(fc.integer({ min: 2, max: 900 }), (away) => {
      const today = "2026-10-13";
      const span = nextSpan({ from: "2020-01-01", to: addDays(today, -away) }, today);
      expect(span.to).toBe("2026-10-12");
      expect(daysBetween(span.from, today)).toBe(Math.min(365, Math.max(35, away)));
    }),
    { seed: 7 },
  );
});

test("Flex answers 1001, then 1019, then the statement, and a year comes in four parts", async () => {
  const script = { SendRequest: [1001], GetStatement: [1019] };
  const web = (url) => {
    const code = script[new URL(url).pathname.split("/").at(-1)]?.shift();
    return code && new Response(flexFailure(code));
  };
  const t = await testDesk({ config: FLEX, web });
  await synced(t);
  expect(await t.call("reporting")).toMatchObject({
    state: "current",
    coverage: [{ from: "2025-10-13", to: "2026-10-12" }],
  });
  expect(flexCalls(t)).toHaveLength(4 * 2 + 2);
  await t.restart();
  await synced(t);
  expect(flexCalls(t)).toHaveLength(10);
});

test.each([
  ["SendRequest", 1001, 3, "unavailable"],
  ["SendRequest", 1003, 1, "unavailable"],
  ["SendRequest", 1025, 1, "action_required"],
  ["GetStatement", 1003, 1, "unavailable"],
  ["GetStatement", 1019, 30, "unavailable"],
])("%s answered with %i is sent %i times, and not again within hours", async (step, code, times, state) => {
  const web = (url) => (url.includes(step) ? new Response(flexFailure(code)) : undefined);
  const t = await testDesk({ config: FLEX, web });
  await synced(t);
  t.advance(5 * 60);
  await synced(t);
  expect(flexCalls(t).filter((url) => url.includes(step))).toHaveLength(times);
  expect(await t.call("reporting")).toMatchObject({
    state,
    reason: expect.stringMatching(code === 1025 ? /1025.*locked the token/ : String(code)),
  });
});

test("a trade whose tradeDate is two dashes takes its date from dateTime", () => {
  const [{ ledger }] = parseStatements(flexXml({ Trades: [trade("--", 1, 1, { dateTime: "20260302;104500" })] }));
  expect(ledger.Trades).toMatchObject([{ date: "2026-03-02", time: "104500" }]);
});

test("an expired token stops the asking, says what to do, and is never shown or stored", async () => {
  const t = await testDesk({
    config: FLEX,
    web: (url) => (url.includes("Flex") ? new Response(flexFailure(1012)) : undefined),
  });
  await synced(t);
  t.advance(60);
  await synced(t);
  expect(flexCalls(t)).toHaveLength(1);
  const answers = await Promise.all(["reporting", "settings", "status"].map((tool) => t.call(tool)));
  expect(answers[0]).toMatchObject({ state: "action_required", reason: expect.stringContaining("expired") });
  const cache = await t.desk.database.read.selectFrom("cache").selectAll().execute();
  expect(JSON.stringify([answers, cache])).not.toMatch(/secret0token|\b987654\b/);
});

test("the token is not sent to another host that a reply names", async () => {
  const ticket =
    "<FlexStatementResponse><ReferenceCode>2026010120260102</ReferenceCode><Url>https://example.com/Get</Url></FlexStatementResponse>";
  const t = await testDesk({
    config: FLEX,
    web: (url) => (url.includes("SendRequest") ? new Response(ticket) : undefined),
  });
  await synced(t);
  expect(new Set(t.fetched.filter((url) => url.includes(FLEX.flex_token)).map((url) => new URL(url).host))).toEqual(
    new Set(["ndcdyn.interactivebrokers.com"]),
  );
  expect((await t.call("reporting")).coverage).toHaveLength(1);
});

test("a query that gains or loses fields tells the same deposit and fill once, in any order", async () => {
  const deposit = { type: "Deposits/Withdrawals", currency: "USD", fxRateToBase: 1, amount: 5000 };
  const told = (cash, fill) =>
    flexXml({ CashTransactions: [{ ...deposit, ...cash }], Trades: [trade("20260302", 10, 100, fill)] });
  const full = told({ dateTime: "20260302;202000", reportDate: "20260303" }, {});
  const thin = told({ dateTime: "20260302", type: undefined }, { conid: undefined });
  const t = await testDesk({ web: null });
  for (const [account, first, second] of [
    ["U1", thin, full],
    ["U2", full, thin],
  ]) {
    const load = (xml) => importText(t, xml.replace('"U1"', `"${account}"`));
    await load(first);
    await load(second);
    expect((await storedRecord(t.desk.database, account)).ledger).toMatchObject({
      CashTransactions: [{ date: "2026-03-03", type: deposit.type, amount: 5000 }],
      Trades: [{ con_id: 1 }],
    });
    expect([(await load(first)).changed, (await load(second)).changed]).toEqual([0, 0]);
  }
});

test("a charge that is booked again later is a second one", async () => {
  const t = await testDesk({ web: null });
  const tax = { type: "Withholding Tax", currency: "USD", amount: -2, dateTime: "20260302" };
  for (const reportDate of ["20260302", "20260603"])
    await importText(t, flexXml({ CashTransactions: [{ ...tax, reportDate }] }));
  expect((await storedRecord(t.desk.database, "U1")).ledger.CashTransactions.map(({ date }) => date)).toEqual([
    "2026-03-02",
    "2026-06-03",
  ]);
});

test("once the owner adds a section to the query, the whole year is fetched again, once", async () => {
  let Transfers = null;
  let asked;
  const web = (url) => {
    const query = new URL(url).searchParams;
    if (url.includes("SendRequest")) asked = { from: query.get("fd"), to: query.get("td"), account: "DU0000001" };
    return url.includes("GetStatement") ? new Response(flexXml({ Transfers }, asked)) : undefined;
  };
  const t = await testDesk({ config: FLEX, web });
  const requestsAfter = async (days) => {
    t.advance(days * 1440);
    await synced(t);
    return flexCalls(t).length / 2;
  };
  expect([await requestsAfter(0), await requestsAfter(1)]).toEqual([4, 5]);
  expect((await t.call("reporting")).state).toBe("action_required");
  Transfers = [];
  expect([await requestsAfter(1), await requestsAfter(1)]).toEqual([10, 11]);
  const { extents } = await storedRecord(t.desk.database, "DU0000001");
  expect(isCovered(extents, "Transfers", { from: "2025-10-16", to: "2026-10-15" })).toBe(true);
});
