import fc from "fast-check";
import { expect, test } from "vitest";
import { bookOf, option, stock } from "../book.fixture.ts";
import { groupStrategies } from "./strategies.ts";

/** `-2C110@3/30` is two calls at 110, sold for 3, with 30 days left. A bare number is shares, bought at 100. */
function legsIn(text) {
  return text.split(" ").map((leg) => {
    const [, quantity, right, strike, mark = 1, dte = 90] = /^([-+\d.]+)(?:([CP])(\d+)(?:@(\d+))?(?:\/(\d+))?)?$/.exec(
      leg,
    );
    return right ? option(+quantity, { right, strike: +strike, mark: +mark, dte: +dte }) : stock(+quantity);
  });
}
const strategiesIn = (legs) => groupStrategies(bookOf(legs).positions);
const UNLIMITED = "unlimited";

// biome-ignore format: one worked example a line
test.each([
  ["1C100@4", "long single", 400, UNLIMITED, [104]],
  ["-1P100@4", "short single", 9600, 400, [96]],
  ["2C100@5 -2C110@2", "long vertical", 600, 1400, [103]],
  ["-3P100@5 3P90@2", "short vertical", 2100, 900, [97]],
  ["1C100@5 1C110@2", "two_leg", 700, UNLIMITED, [107]],
  ["-1P100@5 -1P90@2", "two_leg", 18_300, 700, [93]],
  ["1C100@5 -3C110@1", "ratio_spread", UNLIMITED, 800, [102, 114]],
  ["-1C100@5 2C110@2", "backspread", 900, UNLIMITED, [101, 119]],
  ["1C100@4 1P100@3", "long straddle", 700, UNLIMITED, [93, 107]],
  ["-1C110@2 -1P90@2", "short strangle", UNLIMITED, 400, [86, 114]],
  ["1C110@2 -1P90@3", "long risk_reversal", 8900, UNLIMITED, [89]],
  ["-1C100@4 1P100@3", "short synthetic", UNLIMITED, 10_100, [101]],
  ["1C90@12 -2C100@5 1C110@1", "long butterfly", 300, 700, [93, 107]],
  ["1P80@1 -1P90@3 -1P100@7 1P110@13", "long condor", 400, 600, [84, 106]],
  ["1P85@1 -1P90@2 -1C110@2 1C115@1", "short iron_condor", 300, 200, [88, 112]],
  ["1P90@1 -1P100@4 -1C100@4 1C110@1", "short iron_butterfly", 400, 600, [94, 106]],
  ["1C90@12 -1P90@1 -1C100@5 1P100@3", "long box", -100, 100, []],
  ["100 -1C110@2", "covered_call", 9800, 1200, [98]],
  ["250 -2C110@2", "covered_call", 19_600, 2400, [98]],
  ["100 -2C110@2", "ratio_write", UNLIMITED, 1400, [96, 124]],
  ["100 1P90@2", "protective_put", 1200, UNLIMITED, [102]],
  ["100 1P90@2 -1C110@1", "collar", 1100, 900, [101]],
  ["100 -1P90@2 -1C110@2", "covered_strangle", 18_600, 1400, [96]],
  ["-100 -1P90@2", "covered_put", UNLIMITED, 1200, [102]],
  ["-100 1C110@2", "protective_call", 1200, 9800, [98]],
  ["-100 1C110@2 -1P90@2", "reverse_collar", 1000, 1000, [100]],
  ["100 1C100@4 -2C110@2", "needs_review", 10_000, 2000, [100]],
  ["500 1C100@4", "long single", 400, UNLIMITED, [104]],
  ["0.5C100@4", "needs_review", 200, UNLIMITED, [104]],
  ["-1C100@3/30 1C100@5", "long calendar", 200, expect.any(Number), [expect.any(Number), expect.any(Number)]],
  ["1C100@3/30 -1C100@5", "short calendar", UNLIMITED, 200, [expect.any(Number), expect.any(Number)]],
  ["-1P90@1/30 1P100@6", "long diagonal", 500, expect.any(Number), [expect.any(Number)]],
  ["-1P90@1/30 -1P100@6", "two_leg", 18_300, 700, [expect.any(Number)]],
])("%s is a %s", (legs, name, max_loss, max_gain, breakevens) => {
  const found = strategiesIn(legsIn(legs));
  expect(found).toMatchObject([{ max_loss, max_gain, breakevens, estimated: legs.includes("/") }]);
  expect([found[0].side, found[0].kind].filter(Boolean).join(" ")).toBe(name);
});

test("spreads of two expiries in one underlying are named apart", () => {
  expect(strategiesIn(legsIn("4C100/30 -4C110/30 -2P90 2P80"))).toMatchObject([
    { kind: "vertical", side: "long", units: 4, legs: [{ ratio: 1 }, { ratio: -1 }] },
    { kind: "vertical", side: "short", units: 2 },
  ]);
});

test("without a cost or a volatility the limits are unknown, but an unlimited loss is still told", () => {
  expect(strategiesIn([option(-1, { average_cost: null })])).toMatchObject([
    { max_loss: UNLIMITED, max_gain: null, breakevens: null },
  ]);
  expect(strategiesIn([option(-1, { dte: 30 }), option(1, { iv: null })])).toMatchObject([{ max_loss: null }]);
});

test("whatever is held to one expiry, the limits and breakevens are those of its payoff", () => {
  const leg = fc.record({
    quantity: fc.constantFrom(-3, -2, -1, 1, 2, 3),
    right: fc.constantFrom("C", "P"),
    strike: fc.constantFrom(80, 90, 100, 110, 120),
    mark: fc.integer({ min: 1, max: 12 }),
  });
  const legs = fc.uniqueArray(leg, { minLength: 1, maxLength: 5, selector: ({ right, strike }) => right + strike });
  const prices = Array.from({ length: 501 }, (_, price) => price);
  fc.assert(
    fc.property(legs, fc.constantFrom(0, 0, 100, 250, -100), (terms, shares) => {
      const held = [
        ...terms.map(({ quantity, ...rest }) => option(quantity, rest)),
        ...(shares ? [stock(shares)] : []),
      ];
      const [{ max_loss, max_gain, breakevens, legs: used }] = strategiesIn(held);
      const payoff = (price) =>
        used.reduce((total, { con_id, quantity, right, strike }) => {
          const worth = right ? Math.max(0, right === "C" ? price - strike : strike - price) : price;
          return total + quantity * (right ? 100 : 1) * (worth - held[con_id - 1].mark);
        }, 0);
      const values = prices.map(payoff);
      const tail = payoff(1e6) - payoff(1e5);
      expect(max_loss).toEqual(tail < 0 ? UNLIMITED : expect.closeTo(-Math.min(...values), 2));
      expect(max_gain).toEqual(tail > 0 ? UNLIMITED : expect.closeTo(Math.max(...values), 2));
      for (const price of breakevens) expect(payoff(price)).toBeCloseTo(0, 0);
      for (const price of prices.slice(1).filter((at) => values[at] < 0 !== values[at - 1] < 0))
        expect(breakevens.some((found) => found >= price - 1 && found <= price)).toBe(true);
      expect(used.filter(({ right }) => right)).toHaveLength(terms.length);
    }),
    { seed: 7, numRuns: 300 },
  );
});
