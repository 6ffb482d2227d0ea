import { clip, proseOf, textOf } from "../documents/text.ts";
import type { Envelope } from "../envelope/envelope.ts";
import { queryTerms, words } from "./terms.ts";

const PASSAGE_START = /(?<=[.!?]\s|[。！？\n])/;
const STEM_LENGTH = 5;

/** The passage of a verified document that shares the most words with the query, and what follows it. */
export function snippetOf(envelope: Envelope, query = "", length = 280): string {
  const { headline, body } = textOf(envelope);
  const main = proseOf(envelope) ?? envelope.payload.fix ?? envelope.payload.evidence;
  const passages = (typeof main === "string" ? main : body || headline).split(PASSAGE_START).slice(0, 2000);
  const stem = (word: string): string => word.slice(0, STEM_LENGTH);
  const wanted = new Set(queryTerms(query).map(stem));
  const shared = (passage: string): number =>
    new Set(
      words(passage)
        .map(stem)
        .filter((w) => wanted.has(w)),
    ).size;
  const scores = wanted.size > 0 && passages.join("").length > length ? passages.map(shared) : [0];
  const best = scores.indexOf(Math.max(...scores));
  const text = passages
    .slice(best)
    .join("")
    .replace(/^```\w*$/gm, "")
    .replace(/\s+/g, " ")
    .trim();
  return clip(best > 0 ? `…${text}` : text, length);
}
