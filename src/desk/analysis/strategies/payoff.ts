import type { IsoDate } from "../../../calendar/dates.ts";
import { isOption } from "../../broker/contracts.ts";
import { unique } from "../../collections.ts";
import { difference, type Maybe, product, rounded, sum, tidy } from "../../numbers.ts";
import { intrinsicValue, type Position, units } from "../book.ts";
import { modelPrice } from "../scenarios.ts";

/** What a position can come to, from what it cost, in its own currency. A loss below zero is a gain locked in. */
export interface Limits {
  max_loss: Maybe | "unlimited";
  max_gain: Maybe | "unlimited";
  breakevens: number[] | null;
  /** The first expiry, which is the day that they describe. */
  limits_on: IsoDate | null;
  /** Some legs outlive that day and are valued by the model, so the figures are estimates. */
  estimated: boolean;
}

/** Where legs are valued by the model the payoff curves, and is sampled from 1/100 to 100 times the top strike. */
const SAMPLES = Array.from({ length: 801 }, (_, step) => 100 ** (((step - 400) / 400) ** 3));

export function isUnderlying({ sec_type }: Position): boolean {
  return sec_type === "STK" || sec_type === "FUT" || sec_type === "CFD";
}

/** The units that nothing covers in a rise. A long call covers a short one only if it lives as long. */
export function uncoveredUnits(legs: readonly Position[]): Maybe {
  if (legs.some((leg) => isOption(leg) && (leg.right === null || leg.expiry === null))) return null;
  const calls = legs.filter((leg) => isOption(leg) && leg.right === "C");
  const slopes = (calls.length === 0 ? [""] : calls.map(({ expiry }) => expiry ?? "")).map((day) =>
    sum([...legs.filter(isUnderlying), ...calls.filter(({ expiry }) => (expiry ?? "") >= day)].map(units)),
  );
  return slopes.includes(null) ? null : tidy(Math.max(0, ...slopes.map((slope) => -(slope ?? 0))));
}

export function limitsOf(legs: readonly Position[]): Limits {
  const options = legs.filter(isOption);
  const days = Math.min(...options.map(({ dte }) => dte ?? Infinity));
  const estimated = options.some(({ dte }) => dte !== days);
  const valueAt = (leg: Position, price: number): Maybe => {
    if (!isOption(leg)) return price;
    const intrinsic = intrinsicValue(leg, price);
    if (leg.dte === days || intrinsic === null) return intrinsic;
    const modelled = modelPrice(leg, price, { daysLater: days });
    return modelled === null ? null : Math.max(intrinsic, modelled);
  };
  const payoff = (price: number): Maybe =>
    sum(legs.map((leg) => product(difference(valueAt(leg, price), leg.average_cost), units(leg))));
  const slope = sum(legs.filter((leg) => leg.right !== "P").map(units));
  const isRising = slope !== null && tidy(slope) > 0;
  const limits: Limits = {
    max_loss: uncoveredUnits(legs) ? "unlimited" : null,
    max_gain: isRising && options.every(({ right }) => right) ? "unlimited" : null,
    breakevens: null,
    limits_on: options.find(({ dte }) => dte === days)?.expiry ?? null,
    estimated,
  };
  if (slope === null || payoff(0) === null) return limits;

  const at = (price: number): number => tidy(payoff(price) ?? 0);
  const strikes = options.map(({ strike }) => strike ?? 0);
  const top = Math.max(...strikes);
  const prices = [0, ...strikes, ...(estimated ? SAMPLES.map((share) => share * top) : [])].sort((a, b) => a - b);
  const last = prices.at(-1) ?? 0;
  // From there on the payoff is a straight line, and this is past where it crosses zero.
  if (tidy(slope) !== 0) prices.push(last + Math.abs(at(last) / slope) + 1);
  const values = prices.map(at);
  const crossings = prices.flatMap((price, index) => {
    const [before, after] = [values[index - 1], values[index] ?? 0];
    return before === undefined || before < 0 === after < 0 ? [] : crossing(at, prices[index - 1] ?? 0, price);
  });
  return {
    ...limits,
    max_loss: limits.max_loss ?? rounded(-Math.min(...values), 2),
    max_gain: limits.max_gain ?? rounded(Math.max(...values), 2),
    breakevens: unique(crossings.map((price) => rounded(price, 4))),
  };
}

function crossing(payoff: (price: number) => number, from: number, to: number): number {
  const losesBelow = payoff(from) < 0;
  let [low, high] = [from, to];
  for (let halvings = 0; halvings < 50; halvings++) {
    const middle = (low + high) / 2;
    if (payoff(middle) < 0 === losesBelow) low = middle;
    else high = middle;
  }
  return high;
}
