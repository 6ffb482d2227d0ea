import { proseOf, textOf } from "../documents/text.ts";
import type { Draft } from "../envelope/envelope.ts";
import { words } from "./terms.ts";

const FILLERS = new Set("a an the is are".split(" "));
/** What follows one of these decides the meaning: "pnpm, not npm" has the same words as its opposite. */
const POINTERS = new Set("not no never t avoid without instead before after then than over from to into".split(" "));
const SIGNS = /[<>=!+*&|~^]+|(?<![\p{L}\p{N}])-+(?=[\p{L}\p{N}])/gu;

/** The same for texts that differ only in case, spacing, punctuation or an order of words that is unlikely to matter. */
export function fingerprintOf(document: Draft): string {
  const text = statementOf(document);
  const all = words(text).filter((word) => !FILLERS.has(word));
  const numbers = all.filter((word) => /\d/.test(word));
  const parts = all.map((word, at) => {
    if (POINTERS.has(word)) return `${word} ${all.slice(at + 1, at + (word === "instead" ? 3 : 2))}`;
    return numbers.length > 1 && /\d/.test(word) ? `${all[at - 1]} ${word}` : word;
  });
  return [document.type, ...parts.sort(), ...(text.match(SIGNS) ?? [])].join("\n");
}

/** From 0 to 1: the share of their words that two documents have in common. */
export function likeness(a: Draft, b: Draft): number {
  const [first, second] = [vocabularyOf(a), vocabularyOf(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return (2 * shared) / Math.max(1, first.size + second.size);
}

function vocabularyOf(document: Draft): Set<string> {
  return new Set(words(statementOf(document)).filter((word) => !FILLERS.has(word)));
}

/** A note's title and tags are made from its body, so they are left out. */
function statementOf(document: Draft): string {
  const { body, ambient } = document.payload;
  if (ambient === true && typeof body === "string") return body;
  const text = textOf(document);
  return `${text.headline}\n${proseOf(document) ?? text.body}`;
}
