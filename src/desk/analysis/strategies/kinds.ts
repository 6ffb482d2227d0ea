import { unique } from "../../collections.ts";
import { tidy } from "../../numbers.ts";
import { type Position, units } from "../book.ts";

export type Kind =
  | (typeof WITH_SHARES)[keyof typeof WITH_SHARES]
  | ("single" | "vertical" | "ratio_spread" | "backspread" | "calendar" | "diagonal" | "straddle" | "strangle")
  | ("risk_reversal" | "synthetic" | "butterfly" | "condor" | "iron_butterfly" | "iron_condor" | "box")
  | ("ratio_write" | "two_leg" | "needs_review");

/** `side` is as a trader says it: a vertical that is bought for a debit is long, and an iron condor that is sold is short. */
export interface Shape {
  kind: Kind;
  side: "long" | "short" | null;
}

/** `size` is signed, in units of the underlying. */
interface Leg {
  right: string;
  strike: number;
  expiry: string;
  size: number;
}

/** By the sign of the shares, and the sorts of option that stand beside them. */
const WITH_SHARES = {
  "+ -C": "covered_call",
  "+ +P": "protective_put",
  "+ +P -C": "collar",
  "+ -C -P": "covered_strangle",
  "- -P": "covered_put",
  "- +C": "protective_call",
  "- +C -P": "reverse_collar",
} as const;

/** What options make together with so many units of their underlying, if they make anything. */
export function shapeWithShares(options: readonly Position[], shares: number): Shape | null {
  const legs = options.map(legOf);
  const sorts = unique(legs.map(({ size, right }) => signOf(size) + right)).sort();
  const kind = (WITH_SHARES as Record<string, Kind>)[[signOf(shares), ...sorts].join(" ")];
  if (!kind) return null;
  const written = legs.filter(({ size, right }) => size < 0 && right === (shares > 0 ? "C" : "P"));
  const isCovered = written.reduce((left, { size }) => left + size, Math.abs(shares)) >= 0;
  return { kind: isCovered ? kind : "ratio_write", side: null };
}

export function shapeOf(options: readonly Position[]): Shape | null {
  const legs = options.map(legOf).sort((a, b) => a.strike - b.strike || b.right.localeCompare(a.right));
  const [a, b, c, d] = legs;
  if (!a) return null;
  if (!b) return shape("single", a.size);
  if (!c) return pair(a, b);
  if (legs.length > 4 || legs.some(({ expiry }) => expiry !== a.expiry)) return null;
  const ratios = legs.map(({ size }) => tidy(size / a.size)).join(" ");
  const rights = legs.map(({ right }) => right).join("");
  if (unique(rights).length === 1) {
    if (ratios === "1 -2 1") return shape("butterfly", a.size);
    return ratios === "1 -1 -1 1" ? shape("condor", a.size) : null;
  }
  if (ratios !== "1 -1 -1 1") return null;
  if (rights === "PPCC") return shape(b.strike === c.strike ? "iron_butterfly" : "iron_condor", b.size);
  return rights === "PCPC" && a.strike === b.strike && c.strike === d?.strike ? shape("box", b.size) : null;
}

function pair(low: Leg, high: Leg): Shape | null {
  const isSameWay = low.size * high.size > 0;
  const isEven = Math.abs(low.size) === Math.abs(high.size);
  const isSameStrike = low.strike === high.strike;
  if (low.right !== high.right) {
    if (low.expiry !== high.expiry) return null;
    if (isSameWay) return shape(isSameStrike ? "straddle" : "strangle", low.size);
    return shape(isSameStrike && isEven ? "synthetic" : "risk_reversal", (low.right === "C" ? low : high).size);
  }
  if (isSameWay) return null;
  if (!isEven) return { kind: low.size + high.size < 0 ? "ratio_spread" : "backspread", side: null };
  if (low.expiry === high.expiry) return shape("vertical", (low.right === "C" ? low : high).size);
  return shape(isSameStrike ? "calendar" : "diagonal", (low.expiry > high.expiry ? low : high).size);
}

function shape(kind: Kind, size: number): Shape {
  return { kind, side: size > 0 ? "long" : "short" };
}

function signOf(size: number): string {
  return size > 0 ? "+" : "-";
}

function legOf(option: Position): Leg {
  return {
    right: option.right ?? "",
    strike: option.strike ?? 0,
    expiry: option.expiry ?? "",
    size: units(option) ?? 0,
  };
}
