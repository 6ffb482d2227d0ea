import { isOption } from "../../broker/contracts.ts";
import type { Policy } from "../../config/default-policy.ts";
import type { Maybe } from "../../numbers.ts";
import { type Book, type Name, ofNlv, type Position } from "../book.ts";
import type { Earnings } from "../earnings.ts";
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
  subject: Position | Name | string,
  level: Level | null,
  observed: Maybe,
  impact: Maybe,
): Finding {
  if (level === null) return null;
  const symbol = typeof subject === "string" ? null : subject.symbol;
  const label = typeof subject === "string" ? subject : "label" in subject ? subject.label : subject.symbol;
  return { symbol, label, level, observed, impact_base: impact };
}

/** Watch from the first bound on, and act beyond the second. */
export function tier(value: number, { watch, act }: { watch: number; act?: number }): Level | null {
  return value > (act ?? Infinity) ? "act" : value >= watch ? "watch" : null;
}

export function isHedge(position: Position, { hedge_symbols }: Pick<Policy["rules"], "hedge_symbols">): boolean {
  return (
    isOption(position) && position.quantity > 0 && position.right === "P" && hedge_symbols.includes(position.symbol)
  );
}

export function longOptions({ positions }: Book): Position[] {
  return positions.filter((position) => isOption(position) && position.quantity > 0);
}

/** Whether a name's unmeasured legs could add up to enough to matter. */
export function hasMaterialGap(name: Name, { book, limits }: RuleInputs): boolean {
  const width = name.exposure_high - name.exposure_low;
  return !Number.isFinite(width) || (ofNlv(width, book) ?? Infinity) > limits.missing_delta_floor;
}
