import { groupBy, mapValues } from "../collections.ts";

export type Row = Record<string, unknown>;

const DATES = ["date", "booked_on", "happened_on"];

/**
 * Pairs a statement's rows with the stored rows that tell the same fact, each at most once.
 * Two fills can be alike in every way. Statements hold whole days, so the nth of a kind is the same in each.
 */
export function matchRows(rows: Row[], stored: Row[], identity: string[]): Map<Row, Row> {
  const pairs = new Map<Row, Row>();
  const identityOf = (row: Row): string => identity.map((field) => row[field]).join("|");
  const alike = groupBy(stored, identityOf);
  for (const row of rows) {
    const twin = alike.get(identityOf(row))?.shift();
    if (twin) pairs.set(row, twin);
  }

  // A query with fewer fields tells the same fact with holes in it.
  const left = new Set([...alike.values()].flat());
  const dated = [...left].flatMap((row) => datesOf(row).map((date) => ({ date, row })));
  const byDate = groupBy(dated, ({ date }) => date);
  const agree = (a: Row, b: Row): boolean =>
    identity.every((field) => a[field] === null || b[field] === null || a[field] === b[field]);
  for (const row of rows.filter((unpaired) => !pairs.has(unpaired))) {
    const sameDay = datesOf(row).flatMap((date) => byDate.get(date) ?? []);
    const twin = sameDay.find((other) => left.has(other.row) && agree(row, other.row))?.row;
    if (twin && left.delete(twin)) pairs.set(row, twin);
  }
  return pairs;
}

/** The later telling wins, and erases nothing that it leaves out. */
export function mergedRow(before: Row, after: Row): Row {
  const merged = mapValues(after, (value, field) => value ?? before[field] ?? null);
  return merged.booked_on ? { ...merged, date: merged.booked_on } : merged;
}

function datesOf(row: Row): unknown[] {
  return DATES.flatMap((field) => row[field] ?? []);
}
