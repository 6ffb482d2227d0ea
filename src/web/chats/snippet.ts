const LEAD = 40;
const LENGTH = 150;

/** The part of a message around its first match, in pieces. Every second piece is a match. */
export function snippet(text: string, query: string): string[] {
  const words = query.trim().split(/\s+/);
  const anyWord = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "iu");
  const line = text.replace(/\s+/g, " ");
  const start = Math.max(0, line.search(anyWord) - LEAD);
  const end = start + LENGTH;
  return `${start > 0 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`
    .toWellFormed()
    .split(anyWord);
}
