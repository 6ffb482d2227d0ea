import { proseOf, textOf } from "../documents/text.ts";
import type { Draft } from "../envelope/envelope.ts";
import { words } from "./terms.ts";

const FILLERS = new Set("a an the is are use".split(" "));
/** What follows one of these decides the meaning: "pnpm, not npm" has the same words as its opposite. */
const POINTERS = new Set("not no never t avoid without instead of before after then than over from to into".split(" "));
/** Operators, the # of C#, and short flags, in which case matters. */
const SIGNS = /!=|[<>=+&|~^]+|(?<=\w)#|(?<![\w-])-\w+/g;

/** What a document says, without its case, spacing and punctuation. */
export interface Wording {
  /** The same for all copies, and for some texts that are not copies. */
  fingerprint: string;
  words: string[];
}

export function wordingOf(document: Draft): Wording {
  const text = statementOf(document);
  const all = wordsIn(text);
  const parts = all.map((word, at) => (POINTERS.has(word) ? `${word} ${all[at + 1]}` : word));
  // With two numbers, only the order says which belongs to what.
  const hasNumbers = all.filter((word) => /\d/.test(word)).length > 1;
  const fingerprint = [document.type, ...(hasNumbers ? parts : parts.sort()), ...(text.match(SIGNS) ?? [])].join("\n");
  return { fingerprint, words: all };
}

/** One phrase may have moved. Two that trade places, as in "tabs in Go, spaces in Python", say something else. */
export function isCopy(a: Wording, b: Wording): boolean {
  if (a.fingerprint !== b.fingerprint) return false;
  const differs = (word: string, at: number): boolean => word !== b.words[at];
  const changed = ({ words }: Wording): string[] =>
    words.slice(a.words.findIndex(differs), a.words.findLastIndex(differs) + 1);
  return isRotation(a.words, b.words) || isRotation(changed(a), changed(b));
}

function isRotation(a: string[], b: string[]): boolean {
  return ` ${[...a, ...a].join(" ")} `.includes(` ${b.join(" ")} `);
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
