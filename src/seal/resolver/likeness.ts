import { proseOf, textOf } from "../documents/text.ts";
import type { Draft } from "../envelope/envelope.ts";
import { words } from "./terms.ts";

const FILLERS = new Set("a an the is are use".split(" "));
/** What follows one of these decides the meaning: "pnpm, not npm" has the same words as its opposite. */
const POINTERS = new Set("not no never t avoid without instead of before after then than over from to into".split(" "));
const SIGNS = /!=|[<>=+&|~^]+/g;

/** The same for texts that differ only in case, spacing, punctuation or an order of words that is unlikely to matter. */
export function fingerprintOf(document: Draft): string {
  const text = statementOf(document);
  const all = wordsIn(text);
  const parts = all.map((word, at) => (POINTERS.has(word) ? `${word} ${all[at + 1]}` : word));
  // With two numbers, only the order says which belongs to what.
  const hasNumbers = all.filter((word) => /\d/.test(word)).length > 1;
  return [document.type, ...(hasNumbers ? parts : parts.sort()), ...(text.match(SIGNS) ?? [])].join("\n");
}

/** From 0 to 1: the share of their words that two documents have in common. */
export function likeness(a: Draft, b: Draft): number {
  const [first, second] = [new Set(wordsIn(statementOf(a))), new Set(wordsIn(statementOf(b)))];
  const shared = [...first].filter((word) => second.has(word)).length;
  return (2 * shared) / Math.max(1, first.size + second.size);
}

function wordsIn(text: string): string[] {
  return words(text.toLowerCase()).filter((word) => !FILLERS.has(word));
}

/** A note's title and tags are made from its body, so they are left out. */
function statementOf(document: Draft): string {
  const { body, ambient } = document.payload;
  if (ambient === true && typeof body === "string") return body;
  const text = textOf(document);
  return `${text.headline}\n${proseOf(document) ?? text.body}`;
}
