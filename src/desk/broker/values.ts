import type { Maybe } from "../numbers.ts";

/** Reads a number as the gateway sends it, where blank and the largest double both mean "not set". */
export function sentNumber(sent: string | number | undefined): Maybe {
  const value = sent === "" ? Number.NaN : Number(sent);
  return Math.abs(value) < 1e300 && value !== 2_147_483_647 ? value : null;
}

/** A missing price is sent as −1 or 0. */
export function sentPrice(sent: string | number | undefined): Maybe {
  const value = sentNumber(sent);
  return value !== null && value > 0 ? value : null;
}

/** A missing Greek is sent as −2. */
export function sentGreek(sent: string | undefined): Maybe {
  const value = sentNumber(sent);
  return value === -2 ? null : value;
}
