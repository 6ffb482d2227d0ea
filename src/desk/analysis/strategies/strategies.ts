import { isOption } from "../../broker/contracts.ts";
import { groupBy } from "../../collections.ts";
import { type Maybe, sum, tidy } from "../../numbers.ts";
import { type Position, units } from "../book.ts";
import { type Shape, shapeOf, shapeWithShares } from "./kinds.ts";
import { isUnderlying, type Limits, limitsOf } from "./payoff.ts";

export interface Strategy extends Shape, Limits {
  symbol: string;
  currency: string;
  units: Maybe;
  reason: string | null;
  legs: (Pick<Position, "con_id" | "label" | "quantity" | "expiry" | "strike" | "right"> & { ratio: Maybe })[];
}

type Legs = [Position, ...Position[]];

const REVIEW: Shape = { kind: "needs_review", side: null };
const NO_NAME = "These legs make no one named strategy. The limits are those of all of them together.";

/** The broker does not say how legs were opened, so all that is held in one underlying is read together. */
export function groupStrategies(positions: readonly Position[]): Strategy[] {
  return byUnderlying(positions).flatMap((held) => {
    const [first, ...others] = held.filter(isOption);
    return first ? strategiesIn([first, ...others], held.find(isUnderlying)) : [];
  });
}

/** The same ticker in another currency is another listing, and covers nothing. */
export function byUnderlying(positions: readonly Position[]): Legs[] {
  return [...groupBy(positions, ({ symbol, currency }) => `${symbol} ${currency}`).values()];
}

function strategiesIn(options: Legs, stock: Position | undefined): Strategy[] {
  const fault = faultIn(options);
  if (fault) return [strategy(REVIEW, stock ? [...options, stock] : options, fault)];
  const withShares = stock && strategyWithShares(options, stock);
  if (withShares) return [withShares];
  const whole = shapeOf(options);
  if (whole) return [strategy(whole, options)];
  if (options.length === 2) return [strategy({ kind: "two_leg", side: null }, options)];
  const byExpiry = [...groupBy(options, ({ expiry }) => expiry).values()].map((legs) => {
    const own = legs.length > 1 && shapeOf(legs);
    return own ? strategy(own, legs) : null;
  });
  // Apart, a call that another expiry covers would pass for a naked one.
  const standAlone = byExpiry.every((part): part is Strategy => part !== null && part.max_loss !== "unlimited");
  return standAlone ? byExpiry : [strategy(REVIEW, options, NO_NAME)];
}

/** Takes only as many shares as the options cover or protect. */
function strategyWithShares(options: Legs, stock: Position): Strategy | null {
  const held = units(stock) ?? 0;
  const side = Math.sign(held);
  const net = (right: string): number => sum(options.filter((leg) => leg.right === right).map(units)) ?? 0;
  const shares = side * Math.min(Math.abs(held), Math.max(0, -side * net("C"), side * net("P")));
  if (shares === 0) return null;
  const shape = shapeWithShares(options, shares);
  if (!shape && !(held > 0 && net("C") < 0)) return null;
  const quantity = tidy((stock.quantity * shares) / held);
  const spare = tidy(Math.abs(stock.quantity - quantity));
  const notes = [!shape && NO_NAME, spare > 0 && `It leaves out ${spare} more ${stock.label}.`].filter(Boolean);
  return strategy(shape ?? REVIEW, [...options, { ...stock, quantity }], notes.join(" ") || null);
}

function faultIn(options: Legs): string | null {
  if (options.some(({ quantity }) => !Number.isInteger(quantity))) return "A quantity is fractional.";
  const isDescribed = options.every(({ expiry, strike, right, multiplier }) => expiry && strike && right && multiplier);
  return isDescribed ? null : "A leg lacks its expiry, strike, right or multiplier.";
}

function strategy(shape: Shape, legs: Legs, reason: string | null = null): Strategy {
  const sizes = legs.filter(isOption).map(({ quantity }) => Math.abs(quantity));
  const count = shape === REVIEW ? null : sizes.reduce(gcd);
  return {
    symbol: legs[0].symbol,
    currency: legs[0].currency,
    ...shape,
    units: count,
    reason,
    ...limitsOf(legs),
    legs: legs.map(({ con_id, label, quantity, expiry, strike, right }) => {
      return { con_id, label, quantity, expiry, strike, right, ratio: count && quantity / count };
    }),
  };
}

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}
