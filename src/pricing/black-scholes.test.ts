import fc from "fast-check";
import { expect, test } from "vitest";
import { valueOption } from "./black-scholes.ts";

// Worked examples from Hull, "Options, Futures, and Other Derivatives", and the Black-76 one from Haug, "The Complete
// Guide to Option Pricing Formulas".
test.each([
  ["C", 42, 40, 0.5, 0.2, 0.1, 0, "4.76"],
  ["P", 42, 40, 0.5, 0.2, 0.1, 0, "0.81"],
  ["C", 49, 50, 20 / 52, 0.2, 0.05, 0, "2.40"],
  ["C", 930, 900, 2 / 12, 0.2, 0.08, 0.03, "51.83"],
  ["P", 19, 19, 0.75, 0.28, 0.1, 0.1, "1.7011"],
])("a %s on %d struck at %d has its published price", (right, spot, strike, years, volatility, rate, payout, price) => {
  const value = valueOption({ right, spot, strike, years, volatility, rate, payout });
  expect(value.price.toFixed(price.split(".")[1].length)).toBe(price);
});

test("the Greeks are those of Hull's running example", () => {
  const terms = { right: "C", spot: 49, strike: 50, years: 0.3846, volatility: 0.2, rate: 0.05 };
  const { delta, gamma, vega, theta } = valueOption(terms);
  expect([delta.toFixed(3), gamma.toFixed(3), (vega * 100).toFixed(1), (theta * 365).toFixed(2)]).toEqual([
    "0.522",
    "0.066",
    "12.1",
    "-4.31",
  ]);
});

const between = (min, max) => fc.integer({ min: min * 100, max: max * 100 }).map((hundredths) => hundredths / 100);
const termsFrom = (least) =>
  fc.record({
    right: fc.constantFrom("C", "P"),
    spot: between(least * 100, 300),
    strike: between(20, 300),
    years: between(least, 3),
    volatility: between(least, 2),
    rate: between(0, 0.1),
    payout: between(0, 0.1),
  });

test("put-call parity holds, even with no time, volatility or price left", () => {
  fc.assert(
    fc.property(termsFrom(0), (terms) => {
      const { spot, strike, years, rate, payout } = terms;
      const [call, put] = ["C", "P"].map((right) => valueOption({ ...terms, right }));
      expect(call.price - put.price).toBeCloseTo(
        spot * Math.exp(-payout * years) - strike * Math.exp(-rate * years),
        9,
      );
      expect(call.delta - put.delta).toBeCloseTo(Math.exp(-payout * years), 9);
      expect([...Object.values(call), ...Object.values(put)].every(Number.isFinite)).toBe(true);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test("each Greek is the slope that it claims to be", () => {
  fc.assert(
    fc.property(termsFrom(0.1), (terms) => {
      const slope = (of, by) => {
        const at = (step) => valueOption({ ...terms, [by]: terms[by] + step })[of];
        return expect.closeTo((at(1e-5) - at(-1e-5)) / 2e-5, 4);
      };
      const { delta, gamma, vega, theta } = valueOption(terms);
      expect([delta, gamma, vega * 100, -theta * 365]).toEqual([
        slope("price", "spot"),
        slope("delta", "spot"),
        slope("price", "volatility"),
        slope("price", "years"),
      ]);
    }),
    { seed: 7, numRuns: 200 },
  );
});
