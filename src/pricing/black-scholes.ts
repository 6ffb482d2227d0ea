export interface OptionTerms {
  right: "C" | "P";
  spot: number;
  strike: number;
  years: number;
  /** This and the two rates are fractions a year. */
  volatility: number;
  rate: number;
  /** What holding the underlying pays. For a future it equals `rate`. */
  payout?: number;
}

/** For one unit of the underlying, as the broker quotes them: vega for one point of volatility, theta for one day. */
export interface Valuation {
  price: number;
  delta: number;
  gamma: number;
  vega: number;
  theta: number;
}

export const INTEREST_RATE = 0.04;
const DAYS_IN_YEAR = 365;
const LAST_DAY = 0.25;

/** On its last day an option still has the session to run. */
export function yearsToExpiry(days: number): number {
  return (days < 0 ? 0 : Math.max(days, LAST_DAY)) / DAYS_IN_YEAR;
}

/** Black-Scholes-Merton, for European exercise. */
export function valueOption({ right, spot, strike, years, volatility, rate, payout = 0 }: OptionTerms): Valuation {
  const sign = right === "C" ? 1 : -1;
  const kept = Math.exp(-payout * years);
  const [asset, cash] = [spot * kept, strike * Math.exp(-rate * years)];
  const deviation = volatility * Math.sqrt(years);
  const certain = asset > cash ? Infinity : -Infinity;
  const d1 = deviation > 0 ? Math.log(asset / cash) / deviation + deviation / 2 : certain;
  const [inAsset, inCash] = [sign * normalBelow(sign * d1), sign * normalBelow(sign * (d1 - deviation))];
  const density = normalDensity(d1);
  const gamma = density === 0 ? 0 : (kept * density) / (spot * deviation);
  const decay = (gamma * (spot * volatility) ** 2) / 2;
  return {
    price: Math.max(0, asset * inAsset - cash * inCash),
    delta: kept * inAsset,
    gamma,
    vega: (asset * density * Math.sqrt(years)) / 100,
    theta: (payout * asset * inAsset - rate * cash * inCash - decay) / DAYS_IN_YEAR,
  };
}

function normalDensity(x: number): number {
  return Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);
}

/** By the series x + x³/3 + x⁵/(3·5) + …, summed until a term changes nothing. Past 8 the tail is under 1e-15. */
function normalBelow(x: number): number {
  if (!(Math.abs(x) < 8)) return x > 0 ? 1 : 0;
  let total = 0;
  for (let term = x, odd = 3; total + term !== total; term *= (x * x) / odd, odd += 2) total += term;
  return Math.min(1, Math.max(0, 0.5 + total * normalDensity(x)));
}
