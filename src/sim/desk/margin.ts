import { inDollars, marketValue, multiplierOf, valuationOf, type World } from "./world.ts";

const STOCK_MARGIN = 0.25;
const MOVES = [-0.15, -0.1, -0.05, 0, 0.05, 0.1, 0.15];

/** For each underlying, a quarter of the shares' value, and the most that its options lose in a move of up to 15%. */
export function maintenanceMargin(world: World): number {
  const losses = new Map<string, number[]>();
  let margin = 0;
  for (const held of world.positions) {
    const { listing, quantity } = held;
    const { option, symbol, price } = listing;
    if (!option) {
      margin += STOCK_MARGIN * Math.abs(inDollars(world, marketValue(held), listing));
      continue;
    }
    const size = inDollars(world, quantity * multiplierOf(listing), listing);
    const lossAt = (move: number): number =>
      size * (price - valuationOf(option, option.underlying.price * (1 + move)).price);
    losses.set(
      symbol,
      MOVES.map((move, index) => (losses.get(symbol)?.[index] ?? 0) + lossAt(move)),
    );
  }
  return [...losses.values()].reduce((total, byMove) => total + Math.max(0, ...byMove), margin);
}
