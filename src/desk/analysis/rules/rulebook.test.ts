import fc from "fast-check";
import { expect, test } from "vitest";
import { addDays } from "../../../calendar/dates.ts";
import { policyWith } from "../../config/policy.ts";
import { stale } from "../../quality.ts";
import { bookOf, hedge, NOW, option, SOUND, stock, TODAY } from "../book.fixture.ts";
import { checkRules } from "./rulebook.ts";

function rulesFor(legs, { stage = "quiet", stageAge = 0, earningsIn = 200, spy = 0, policy = {}, ...account } = {}) {
  const book = bookOf(legs, account);
  const next =
    earningsIn === null ? { status: "unknown", date: null } : { status: "known", date: addDays(TODAY, earningsIn) };
  const earnings = new Map(book.names.map(({ symbol }) => [symbol, symbol === "SPY" ? { status: "none" } : next]));
  const known = stage && { stage, as_of: new Date(NOW - stageAge * 60_000).toISOString() };
  return checkRules(
    { book, earnings, tape: { spy_change_pct: spy, quality: SOUND }, limits: policyWith(policy).rules },
    known,
  );
}

const cash = (total_cash, stage) => ({ totals: { total_cash }, stage });
const moved = (quantity, last) => stock(quantity, { quote: { last } });
const shortPut = (quantity, strike) => option(-quantity, { right: "P", strike, delta: -0.1 });
/** Each expired put pays 100 in the fall, in which the shares lose 10,000. */
const hedged = (percent) => [stock(1000), hedge(percent, { strike: 91, dte: -1 })];
const shortCall = (quantity, rest) => option(-quantity, { strike: 110, ...rest });
const assignable = (dte, strike, mark = 9) => option(-1, { right: "P", dte, strike, mark });
const creditSpread = (wing) => [hedge(-1, { strike: 95, dte: wing.dte, mark: 20 }), hedge(1, { strike: 90, ...wing })];
const WARNING = { stage: "early_warning" };
const CONFIRMED = { stage: "confirmed_stress" };

// biome-ignore format: one worked example a line
test.each([
  [1, "pass", [stock(299)]], [1, "watch", [stock(300)]], [1, "watch", [stock(400)]], [1, "act", [stock(401)]],
  [1, "act", [stock(-401)]], [1, "watch", [stock(200), option(2)]], [1, "pass", [stock(350), option(-2)]],
  [1, "unknown", [stock(100), option(1, { delta: null })]], [1, "act", [stock(401), option(1, { delta: null })]],
  [1, "pass", [stock(300)], { policy: { "rules.single_name_exposure.watch": 31 } }],
  [2, "pass", [option(49)]], [2, "watch", [option(50)]], [2, "watch", [option(100)]], [2, "act", [option(101)]],
  [2, "pass", [hedge(149)]], [2, "watch", [hedge(150)]], [2, "watch", [hedge(250)]], [2, "act", [hedge(251)]],
  [2, "unknown", [option(1, { mark: null })]],
  [3, "pass", [], cash(-25_000)], [3, "act", [], cash(-25_001)], [3, "unknown", [], cash(null)],
  [3, "pass", [], cash(0, "stabilization")], [3, "act", [], cash(-1, "stabilization")],
  [3, "pass", [], cash(10_000, "panic")], [3, "act", [], cash(9_999, "panic")],
  [3, "unknown", [], cash(5_000, null)], [3, "pass", [], cash(10_000, null)], [3, "act", [], cash(-25_001, null)],
  [4, "pass", [option(99)]], [4, "watch", [option(100)]], [4, "watch", [option(150)]], [4, "act", [option(151)]],
  [4, "pass", [option(74)], WARNING], [4, "watch", [option(75)], WARNING], [4, "watch", [option(120)], WARNING], [4, "act", [option(121)], WARNING],
  [4, "pass", [option(49)], CONFIRMED], [4, "watch", [option(50)], CONFIRMED], [4, "watch", [option(100)], CONFIRMED], [4, "act", [option(101)], CONFIRMED],
  [4, "pass", [hedge(200)]], [4, "pass", [option(10, { strike: 80, mark: 21 })]],
  [5, "pass", [option(1, { dte: 14 })]], [5, "watch", [option(1, { dte: 13 })]], [5, "watch", [option(1, { dte: 7 })]], [5, "act", [option(1, { dte: 6 })]],
  [5, "pass", [option(1, { dte: 6, delta: 0.7 })]], [5, "act", [option(1, { dte: 6, delta: 0.69 })]], [5, "pass", [hedge(1, { dte: 1 })]],
  [6, "watch", [option(1, { strike: 101 })], { earningsIn: 91 }], [6, "pass", [option(1, { strike: 101 })], { earningsIn: 90 }],
  [6, "pass", [option(1, { strike: 99 })], { earningsIn: 91 }], [6, "unknown", [option(1, { strike: 101 })], { earningsIn: null }],
  [7, "act", [option(-1)], { earningsIn: 90 }], [7, "pass", [option(-1)], { earningsIn: 91 }], [7, "unknown", [option(-1)], { earningsIn: null }],
  [7, "watch", [shortPut(1, 99)], { earningsIn: 9 }], [7, "act", [shortPut(1, 100)], { earningsIn: 9 }],
  [7, "watch", [shortPut(1, 99), shortPut(1, 60), shortPut(1, 40)], { earningsIn: 9 }],
  [7, "act", [shortPut(1, 99), shortPut(1, 60), shortPut(1, 41)], { earningsIn: 9 }],
  [8, "act", [stock(300)], { earningsIn: 3 }], [8, "pass", [stock(300)], { earningsIn: 6 }], [8, "pass", [stock(299)], { earningsIn: 3 }],
  [8, "unknown", [stock(300)], { earningsIn: null }],
  [9, "watch", [moved(10, 98.5)], { spy: 0.5 }], [9, "pass", [moved(10, 98.51)], { spy: 0.5 }], [9, "pass", [moved(10, 98.5)], { spy: 0.49 }],
  [9, "unknown", [moved(10, 98.5)], { spy: null }], [9, "not_evaluated", [moved(10, 90)], { spy: 1, now: new Date("2026-10-13T21:00:00Z") }],
  [10, "watch", [moved(150, 104)]], [10, "pass", [moved(150, 103.99)]], [10, "pass", [moved(149, 104)]], [10, "unknown", [moved(150, null)]],
  [11, "info", [stock(401)], { daily: 1 }], [11, "pass", [stock(401)], { daily: 0 }], [11, "pass", [stock(10)], { daily: 1 }], [11, "unknown", [], { daily: null }],
  [12, "watch", hedged(24)], [12, "pass", hedged(25)], [12, "pass", hedged(35)], [12, "watch", hedged(36)], [12, "watch", hedged(70)], [12, "act", hedged(71)],
  [12, "watch", hedged(29), WARNING], [12, "pass", hedged(30), WARNING], [12, "pass", hedged(50), WARNING], [12, "watch", hedged(51), WARNING],
  [12, "watch", hedged(39), CONFIRMED], [12, "pass", hedged(40), CONFIRMED], [12, "pass", hedged(70), CONFIRMED], [12, "watch", hedged(71), CONFIRMED],
  [12, "pass", hedged(50), { ...WARNING, stageAge: 240 }], [12, "watch", hedged(50), { ...WARNING, stageAge: 241 }],
  [13, "pass", [option(1, { average_cost: 10, mark: 6.01 })]], [13, "watch", [option(1, { average_cost: 10, mark: 6 })]],
  [13, "watch", [option(1, { average_cost: 10, mark: 4.01 })]], [13, "act", [option(1, { average_cost: 10, mark: 4 })]],
  [13, "pass", [hedge(1, { average_cost: 10, mark: 1 })]], [13, "unknown", [option(1, { average_cost: null })]],
  [14, "pass", [], { foreign: 59_999 }], [14, "watch", [], { foreign: 60_000 }],
  [5, "pass", creditSpread({ dte: 1 })], [13, "pass", creditSpread({ dte: 30, average_cost: 10, mark: 1 })],
  [12, "unknown", [stock(1000), hedge(1, { iv: null })]], [12, "not_evaluated", [hedge(1)]], [12, "pass", [stock(1000), stock(-300, { symbol: "SPY" })]],
  [15, "pass", [stock(1249)]], [15, "watch", [stock(1250)]], [15, "watch", [stock(2000)]], [15, "act", [stock(2001)]], [15, "act", [stock(-2001)]],
  [15, "watch", [hedge(-40, { dte: 1 }), hedge(40, { dte: 1, strike: 95 })]], [15, "unknown", [option(1, { iv: null })]],
  [16, "act", [shortCall(1)]], [16, "pass", [shortCall(1), stock(100)]], [16, "act", [shortCall(1), stock(99)]], [16, "act", [shortCall(3), option(1)]],
  [16, "pass", [shortCall(1), option(1, { dte: 91 })]], [16, "act", [shortCall(1), option(1, { dte: 89 })]], [16, "pass", [shortPut(9, 90)]],
  [16, "watch", [stock(-1)]], [16, "pass", [stock(-100), option(1)]], [16, "act", [shortCall(1), stock(100, { currency: "EUR" })]], [16, "unknown", [shortCall(1, { multiplier: null })]],
  [17, "act", [assignable(1, 105)]], [17, "act", [assignable(3, 105)]], [17, "watch", [assignable(4, 105)]], [17, "watch", [assignable(7, 105)]], [17, "pass", [assignable(8, 105)]],
  [17, "watch", [assignable(60, 120, 20)]], [17, "watch", [assignable(1, 99.5)]], [17, "pass", [assignable(1, 98)]], [17, "act", [shortCall(1, { strike: 95, dte: 0 })]],
  [17, "pass", [{ ...assignable(1, 105), symbol: "SPX" }]], [17, "unknown", [assignable(30, 105, null)]],
].map(([number, status, legs, context]) => ({ number, status, legs, context })))("rule $number is $status (example %#)", ({ number, status, legs, context }) => {
  expect(rulesFor(legs, context).find((row) => row.number === number).status).toBe(status);
});

test("all 17 are listed, the most pressing first", () => {
  const rows = rulesFor([stock(401), option(1, { dte: 10 })], { earningsIn: null });
  expect(rows).toHaveLength(17);
  expect([...new Set(rows.map(({ status }) => status))]).toEqual(["act", "watch", "unknown", "pass"]);
});

test("whatever is held, no rule passes on an account that is old, partial or has no value", () => {
  const leg = fc
    .tuple(fc.constantFrom(stock, option, hedge), fc.integer({ min: -500, max: 500 }))
    .map(([make, size]) => make(size || 1));
  const blindness = fc.constantFrom(
    { quality: stale(SOUND, { code: "upstream_lost" }) },
    { hasAllHoldings: false },
    { totals: { net_liquidation: null } },
  );
  fc.assert(
    fc.property(fc.array(leg, { maxLength: 5 }), blindness, (legs, blind) =>
      rulesFor(legs, blind).every(({ status }) => status !== "pass"),
    ),
    { seed: 7, numRuns: 60 },
  );
});

test("what a rule could not measure is missing, not zero", () => {
  const rows = rulesFor([option(1, { delta: null, mark: null })]).filter(({ number }) => number === 1 || number === 4);
  expect(rows).toMatchObject([
    { status: "unknown", observed: null },
    { status: "unknown", observed: null },
  ]);
});

test("a hedge is not called too small when it may be the position that is missing", () => {
  expect(rulesFor([stock(100)], { hasAllHoldings: false }).find(({ number }) => number === 12).status).toBe("unknown");
});

test("a short put that cannot be sized says that it may be worse than a watch", () => {
  const rows = rulesFor([option(-9, { right: "P", currency: "JPY" })], { earningsIn: 9 });
  expect(rows.find(({ number }) => number === 7)).toMatchObject({ status: "watch", missing: ["the notional of ABC"] });
});
