/** A number that may be missing. Arithmetic here carries the gap along, and never takes it for zero. */
export type Maybe = number | null;

export function sum(values: readonly number[]): number;
export function sum(values: readonly Maybe[]): Maybe;
export function sum(values: readonly Maybe[]): Maybe {
  return values.reduce((total, value) => (total === null || value === null ? null : total + value), 0);
}

export function product(...factors: Maybe[]): Maybe {
  return factors.reduce((total, value) => (total === null || value === null ? null : total * value), 1);
}

export function difference(a: Maybe, b: Maybe): Maybe {
  return a === null || b === null ? null : tidy(a - b);
}

export function magnitude(value: Maybe): Maybe {
  return value === null ? null : Math.abs(value);
}

/** `part` in percent of `whole`. A whole of zero or less has no parts. */
export function percent(part: Maybe, whole: Maybe): Maybe {
  return part === null || whole === null || whole <= 0 ? null : tidy((part / whole) * 100);
}

export function percentChange(from: Maybe, to: Maybe): Maybe {
  return from === null || to === null ? null : percent(to - from, from);
}

export function mean(values: readonly Maybe[]): Maybe {
  return values.length === 0 ? null : product(sum(values), 1 / values.length);
}

export function median(values: readonly number[]): Maybe {
  const sorted = values.toSorted((a, b) => a - b);
  return mean(sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1));
}

export function largest(values: readonly Maybe[]): Maybe {
  const known = values.filter((value) => value !== null);
  return known.length === 0 ? null : Math.max(...known);
}

export function atLeast(value: Maybe, bound: number): boolean {
  return value !== null && value >= bound;
}

export function atMost(value: Maybe, bound: number): boolean {
  return value !== null && value <= bound;
}

export function rounded<Value extends Maybe>(value: Value, digits = 0): Value {
  return (value === null ? null : Number(value.toFixed(digits)) + 0) as Value;
}

/** Drops binary noise, so that a value exactly on a threshold lands on the side it should. */
export function tidy(value: number): number {
  return Number(value.toFixed(8));
}
