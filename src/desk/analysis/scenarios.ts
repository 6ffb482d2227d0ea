import { INTEREST_RATE, valueOption, yearsToExpiry } from "../../pricing/black-scholes.ts";
import { isOption } from "../broker/contracts.ts";
import { difference, type Maybe, product, sum } from "../numbers.ts";
import { type Book, type Position, units } from "./book.ts";

/** Both are fractions: a `volatility` of 0.15 is 15 points more. */
export interface Shock {
  move: number;
  volatility: number;
}

export interface Scenario extends Shock {
  pnl_base: Maybe;
}

export const SCENARIO_MODEL =
  "Every underlying moves at once by the same fraction, with no betas, so an inverse or leveraged fund is misjudged. " +
  "Options are repriced by Black-Scholes at their own implied volatility and a 4% rate, with no early exercise, dividends or change of skew. " +
  "VIX follows the volatility change. Time, bonds and exchange rates stand still. A real loss can be larger.";

const MOVES = [-0.2, -0.1, -0.05, 0, 0.05, 0.1, 0.2];
const VOLATILITY_CHANGES = [-0.05, 0, 0.15];
const FIXED_INCOME = ["BOND", "BILL"];

export function scenariosOf({ positions, account }: Book): Scenario[] {
  return MOVES.flatMap((move) =>
    VOLATILITY_CHANGES.map((volatility) => ({
      move,
      volatility,
      pnl_base: account?.hasAllHoldings ? pnlUnder({ move, volatility }, positions) : null,
    })),
  );
}

/** There is none while any is unknown. */
export function worstOf(scenarios: Scenario[]): Scenario | null {
  if (scenarios.some(({ pnl_base }) => pnl_base === null)) return null;
  return scenarios.reduce((worst, next) => ((next.pnl_base ?? 0) < (worst.pnl_base ?? 0) ? next : worst));
}

/** The worst of all, and the worst within a move of 10%, where a smaller loss is already too much. */
export function worstCases(scenarios: Scenario[]): Record<"any_move" | "within_10", Scenario | null> {
  return { any_move: worstOf(scenarios), within_10: worstOf(scenarios.filter(({ move }) => Math.abs(move) <= 0.1)) };
}

export function describeShock({ move, volatility }: Shock): string {
  return `prices ${signed(move)}%${volatility === 0 ? "" : `, volatility ${signed(volatility)}`}`;
}

export function signed(fraction: number): string {
  return `${fraction > 0 ? "+" : ""}${Math.round(fraction * 100)}`;
}

/** In the base currency. */
export function pnlUnder(shock: Shock, positions: readonly Position[]): Maybe {
  return sum(positions.map((position) => positionPnl(position, shock)));
}

/** The positions that lack something which repricing needs. */
export function unpriced(positions: readonly Position[]): Position[] {
  return positions.filter((position) => positionPnl(position, { move: 0, volatility: 0 }) === null);
}

/** An option's model price with its underlying at `spot`. */
export function modelPrice(option: Position, spot: Maybe, { volatilityChange = 0, daysLater = 0 } = {}): Maybe {
  const { right, strike, dte, sec_type } = option;
  const implied = option.quote?.greeks?.implied_volatility ?? null;
  if (spot === null || right === null || strike === null || dte === null || implied === null) return null;
  return valueOption({
    right,
    spot,
    strike,
    years: yearsToExpiry(dte - daysLater),
    volatility: Math.max(0, implied + volatilityChange),
    rate: INTEREST_RATE,
    payout: sec_type === "FOP" ? INTEREST_RATE : 0,
  }).price;
}

/** Model against model, so that a gap between the model and the mark is not counted as a gain or a loss. */
function positionPnl(position: Position, shock: Shock): Maybe {
  if (FIXED_INCOME.includes(position.sec_type)) return 0;
  const { spot, symbol } = position;
  const move = symbol === "VIX" ? spot && Math.max(-1, (shock.volatility * 100) / spot) : shock.move;
  if (!isOption(position)) return product(position.exposure_base, move);
  const shocked = modelPrice(position, product(spot, sum([1, move])), { volatilityChange: shock.volatility });
  return product(difference(shocked, modelPrice(position, spot)), units(position), position.fx_rate);
}
