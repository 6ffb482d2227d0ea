import { matchesIn } from "../../protocol/search.ts";

const LEAD = 40;
const LENGTH = 150;

/** The part of a message around its first match, in pieces. Every second piece is a match. */
export function snippet(text: string, query: string): string[] {
  const line = text.replace(/\s+/g, " ");
  const start = Math.max(0, (matchesIn(line, query)[0]?.[0] ?? 0) - LEAD);
  const end = start + LENGTH;
  const shown = `${start > 0 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`.toWellFormed();
  const cuts = [0, ...matchesIn(shown, query).flat()];
  return cuts.map((cut, index) => shown.slice(cut, cuts[index + 1]));
}
