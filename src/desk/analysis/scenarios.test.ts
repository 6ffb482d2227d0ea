import { expect, test } from "vitest";
import { bookOf, hedge, option, stock } from "./book.fixture.ts";
import { hedgeLegs } from "./hedges.ts";
import { scenariosOf, worstOf } from "./scenarios.ts";

const cell = (legs, move, volatility = 0) =>
  scenariosOf(bookOf(legs)).find((row) => row.move === move && row.volatility === volatility).pnl_base;

test("shares and futures move in line, in the base currency, and bills stand still", () => {
  const future = stock(1, { sec_type: "FUT", multiplier: 50 });
  const legs = [stock(10, { currency: "EUR" }), future, stock(500, { sec_type: "BILL" })];
  expect(cell(legs, -0.1, 0.15)).toBeCloseTo(-200 - 500);
});

test("a long call and a short put move as the shares do, whatever their marks and the volatility", () => {
  const legs = [option(1, { mark: 50 }), option(-1, { right: "P" })];
  for (const { move, pnl_base } of scenariosOf(bookOf(legs))) expect(pnl_base).toBeCloseTo(10_000 * move, 4);
});

test("a VIX call gains with volatility, not with shares", () => {
  const legs = [option(1, { symbol: "VIX" })];
  expect(cell(legs, -0.2)).toBe(0);
  expect(cell(legs, -0.2, 0.15)).toBeGreaterThan(1000);
});

test.each([
  ["a volatility", bookOf([stock(10), option(1, { iv: null })])],
  ["an exchange rate", bookOf([stock(10, { currency: "JPY" })])],
  ["a model", bookOf([stock(10, { sec_type: "WAR" })])],
  ["a position", bookOf([stock(10)], { hasAllHoldings: false })],
])("for want of %s every cell is unknown, and so is the worst", (_, book) => {
  expect(scenariosOf(book).map(({ pnl_base }) => pnl_base)).toEqual(Array(21).fill(null));
  expect(worstOf(scenariosOf(book))).toBeNull();
});

const put = (quantity, strike) => hedge(quantity, { strike, dte: 30 });
const call = (quantity, strike) => hedge(quantity, { strike, dte: 30, right: "C" });

test.each([
  ["a put debit spread", 2, [put(1, 98), put(-1, 90)]],
  ["a collar's options", 2, [put(1, 95), call(-1, 105), stock(100, { symbol: "SPY" })]],
  ["a put with no volatility known", 1, [hedge(1, { iv: null })]],
  ["a put credit spread", 0, [put(-1, 98), put(1, 90)]],
  ["a put ratio spread, which fails in a crash", 0, [put(1, 100), put(-3, 88)]],
  ["a short call", 0, [call(-1, 105)]],
  ["a put on one company", 0, [option(1, { right: "P" })]],
])("in %s, %i legs hedge", (_, count, legs) => {
  expect(hedgeLegs(bookOf(legs), ["SPY"])).toHaveLength(count);
});
