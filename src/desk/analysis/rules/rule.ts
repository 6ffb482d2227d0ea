import { isOption } from "../../broker/contracts.ts";
import { groupBy } from "../../collections.ts";
import type { Policy } from "../../config/default-policy.ts";
import { atMost, type Maybe, product, sum } from "../../numbers.ts";
import { type Book, type Name, ofNlv, type Position, spreadKey, units } from "../book.ts";
import type { Earnings } from "../earnings.ts";
import { hedgeLegs } from "../hedges.ts";
import type { Tape } from "../tape.ts";

export type Posture = "calm" | "warning" | "confirmed";
export type Level = "act" | "watch" | "info";

export interface RuleInputs {
  book: Book;
  earnings: ReadonlyMap<string, Earnings>;
  tape: Tape;
  limits: Policy["rules"];
  posture: Posture;
}

export interface Offender {
  /** Missing where the account as a whole offends. */
  symbol: string | null;
  label: string;
  level: Level;
  observed: Maybe;
  /** The money concerned, in the base currency. It orders rules of the same status. */
  impact_base: Maybe;
}

/** Something that the rule had to know and could not. */
export interface Gap {
  missing: string;
}

/** What a rule makes of one thing it looks at. `null` is nothing wrong. */
export type Finding = Offender | Gap | null;

export interface Reading {
  observed: Maybe;
  threshold: object | number;
  findings: Finding[];
  /** Why the rule does not apply now. */
  skipped?: string;
}

export interface Rule {
  number: number;
  id: string;
  title: string;
  unit: string;
  dependsOnRegime?: true;
  read(inputs: RuleInputs): Reading;
}

export const OF_NLV = "% of net liquidation value";

export function gap(missing: string): Gap {
  return { missing };
}

export function offence(
  subject: { symbol: string; label?: string } | string,
  level: Level | null,
  observed: Maybe,
  impact: Maybe,
): Offender | null {
  if (level === null) return null;
  const symbol = typeof subject === "string" ? null : subject.symbol;
  const label = typeof subject === "string" ? subject : (subject.label ?? subject.symbol);
  return { symbol, label, level, observed, impact_base: impact };
}

/** Watch from the first bound on, and act beyond the second. */
export function tier(value: number, { watch, act }: { watch: number; act?: number }): Level | null {
  return value > (act ?? Infinity) ? "act" : value >= watch ? "watch" : null;
}

export function longOptions({ positions }: Book): Position[] {
  return positions.filter((position) => isOption(position) && position.quantity > 0);
}

/** Long options held for their own sake. A hedge is meant to expire, and so is the wing of a credit spread. */
export function boughtOptions({ book, limits }: RuleInputs): Position[] {
  const hedges = hedgeLegs(book, limits.hedge_symbols);
  const spreads = groupBy(book.positions, spreadKey);
  const isWing = (option: Position): boolean => {
    const spread = spreads.get(spreadKey(option)) ?? [];
    const cost = sum(spread.map((leg) => product(leg.average_cost, units(leg))));
    return (cost ?? 0) < 0 && atMost(sum(spread.map(units)), 0);
  };
  return longOptions(book).filter((option) => !hedges.includes(option) && !isWing(option));
}

/** Whether a name's unmeasured legs could add up to enough to matter. */
export function hasMaterialGap(name: Name, { book, limits }: RuleInputs): boolean {
  const width = name.exposure_high - name.exposure_low;
  return !Number.isFinite(width) || (ofNlv(width, book) ?? Infinity) > limits.missing_delta_floor;
}
