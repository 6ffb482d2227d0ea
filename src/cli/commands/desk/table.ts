import type { Maybe } from "../../../desk/numbers.ts";

export type Cell = string | number | null | undefined;

const MISSING = "–";
const FIGURE = /^([-+]?[\d,.]+%?|–)$/;

/** Columns of figures are set to the right. A missing value is a dash, never a zero. */
export function table(headings: string[] | null, rows: Cell[][], whenEmpty = "None."): string {
  if (rows.length === 0) return whenEmpty;
  const body = rows.map((row) => row.map((cell) => String(cell ?? MISSING).replace(/\s+/g, " ")));
  const lines = headings ? [headings, ...body] : body;
  const columns = (lines[0] ?? []).map((_, index) => ({
    width: Math.max(...lines.map((line) => line[index]?.length ?? 0)),
    isFigures: body.every((row) => FIGURE.test(row[index] ?? "")),
  }));
  const set = (line: string[]): string =>
    columns
      .map(({ width, isFigures }, index) => (line[index] ?? "")[isFigures ? "padStart" : "padEnd"](width))
      .join("  ");
  return lines.map((line) => set(line).trimEnd()).join("\n");
}

export function facts(rows: Record<string, Cell>): string {
  return table(null, Object.entries(rows));
}

export function amount(value: Maybe | undefined, digits = 2): string {
  return (
    value?.toLocaleString("en-US", {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
      signDisplay: "negative",
    }) ?? MISSING
  );
}

export function pct(value: Maybe | undefined): string {
  return value === null || value === undefined ? MISSING : `${amount(value, 1)}%`;
}

/** `net_liquidation` reads as "net liquidation". */
export function words(code: string): string {
  return code.replaceAll("_", " ");
}

export function time(instant: string | null): string {
  return instant?.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC") ?? MISSING;
}
