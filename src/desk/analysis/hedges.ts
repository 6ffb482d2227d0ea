import { isOption } from "../broker/contracts.ts";
import type { Book, Position } from "./book.ts";
import { pnlUnder } from "./scenarios.ts";

/** The fall in which a hedge is measured. */
export const FALL = { move: -0.1, volatility: 0 };
const CRASH = { move: -0.2, volatility: 0 };

/**
 * The legs that hedge. In each index product the options and short shares are netted: they are a hedge if they are
 * built on a long put or a short sale, and gain both in a fall and in a crash.
 */
export function hedgeLegs({ names }: Book, symbols: readonly string[]): Position[] {
  const protects = (leg: Position): boolean => (isOption(leg) ? leg.right === "P" && leg.quantity > 0 : true);
  return names
    .filter(({ symbol }) => symbols.includes(symbol))
    .map(({ positions }) => positions.filter((leg) => isOption(leg) || leg.quantity < 0))
    .filter((legs) => {
      const pays = [FALL, CRASH].every((shock) => (pnlUnder(shock, legs) ?? 0) > 0);
      return legs.every(protects) || (legs.some(protects) && pays);
    })
    .flat();
}
