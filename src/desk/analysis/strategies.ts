import { type Instrument, isOption } from "../broker/contracts.ts";
import { groupBy } from "../collections.ts";
import type { Maybe } from "../numbers.ts";

type Leg = Instrument & { quantity: number };

export interface Strategy {
  symbol: string;
  kind: "single" | "needs_review" | ReturnType<typeof pairKind>;
  units: Maybe;
  reason: string | null;
  legs: (Pick<Leg, "con_id" | "label" | "quantity" | "expiry" | "strike" | "right"> & { ratio: Maybe })[];
}

/** Groups option legs by underlying. The broker does not say how they were opened, so only a pair is given a name. */
export function groupStrategies(holdings: readonly Leg[]): Strategy[] {
  const groups = groupBy(holdings.filter(isOption), ({ symbol, currency }) => `${symbol} ${currency}`);
  return [...groups.values()].map((legs): Strategy => {
    const [first, second] = legs;
    const reason = whyNotGrouped(legs);
    const units = reason ? null : legs.reduce((divisor, { quantity }) => gcd(divisor, Math.abs(quantity)), 0);
    return {
      symbol: first.symbol,
      kind: reason ? "needs_review" : second ? pairKind(first, second) : "single",
      units,
      reason,
      legs: legs.map(({ con_id, label, quantity, expiry, strike, right }) => {
        return { con_id, label, quantity, expiry, strike, right, ratio: units && quantity / units };
      }),
    };
  });
}

function whyNotGrouped(legs: Leg[]): string | null {
  if (legs.length > 2) return "Three or more legs can be paired in more than one way.";
  if (legs.some(({ quantity }) => !Number.isInteger(quantity))) return "A quantity is fractional.";
  const isDescribed = legs.every(({ expiry, strike, right }) => expiry && strike && right);
  return isDescribed ? null : "A leg lacks its expiry, strike or right.";
}

function pairKind(
  a: Leg,
  b: Leg,
): "vertical" | "calendar" | "diagonal" | "straddle" | "strangle" | "risk_reversal" | "two_leg" {
  const sameExpiry = a.expiry === b.expiry;
  const sameStrike = a.strike === b.strike;
  if (a.right === b.right) return sameExpiry ? "vertical" : sameStrike ? "calendar" : "diagonal";
  if (!sameExpiry) return "two_leg";
  if (a.quantity * b.quantity < 0) return "risk_reversal";
  return sameStrike ? "straddle" : "strangle";
}

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}
