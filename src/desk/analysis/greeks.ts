import { isOption } from "../broker/contracts.ts";
import { type Maybe, product, sum } from "../numbers.ts";
import { type Position, units } from "./book.ts";

/** Longs less shorts, in the base currency. */
export interface NetGreeks {
  /** The value of the underlyings that moves the same way. */
  delta: Maybe;
  /** What a rise of 1% adds to delta. */
  gamma: Maybe;
  /** For one day. */
  theta: Maybe;
  /** For one point of volatility. */
  vega: Maybe;
}

export function netGreeks(positions: readonly Position[]): NetGreeks {
  const net = (greek: "gamma" | "theta" | "vega", scale = (_: Position): Maybe => 1): Maybe =>
    sum(
      positions
        .filter(isOption)
        .map((leg) => product(leg.quote?.greeks?.[greek] ?? null, units(leg), leg.fx_rate, scale(leg))),
    );
  return {
    delta: sum(positions.map(({ exposure_base }) => exposure_base)),
    gamma: net("gamma", ({ spot }) => product(spot, spot, 0.01)),
    theta: net("theta"),
    vega: net("vega"),
  };
}
