import { STOP_WORDS } from "./stop-words.ts";
import { words } from "./terms.ts";

/** A match of this strength or more is worth acting on. */
const STRONG = 0.5;

/** A pasted error holds paths and frames that no lesson would, so no query is taken to ask for more than so many rare words. */
const MOST_ASKED = 7;
/** Fewer are asked of a document that quotes the query, as a lesson does an error message. */
const MOST_ASKED_OF_QUOTATION = 4;
/** One word out of several is often chance. */
const LONE_WORD = 0.8;
/** Stands for the documents not yet written, since a small memory cannot tell a common word from a rare one. */
const UNSEEN_DOCUMENTS = 20;
const MAX_QUOTING_LENGTH = 10_000;

export interface QueryWord {
  /** How many documents hold it. */
  frequency: number;
  isHeld: boolean;
}

/** The share of a query that a document holds, from 0 to 1. A word counts by its rarity, and in full if nothing holds it. */
export function strengthOf(asked: QueryWord[], documentCount: number, isQuoted: () => boolean): number {
  const rarity = (frequency: number): number =>
    Math.log(1 + (documentCount + UNSEEN_DOCUMENTS) / Math.max(1, frequency));
  const weigh = (some: QueryWord[]): number =>
    some.reduce((sum, { frequency }) => sum + rarity(frequency) / rarity(1), 0);
  const held = asked.filter(({ isHeld }) => isHeld);
  if (held.length === 0) return 0;
  const whole = weigh(asked);
  const most = whole > MOST_ASKED_OF_QUOTATION && isQuoted() ? MOST_ASKED_OF_QUOTATION : MOST_ASKED;
  return Math.min(1, weigh(held) / Math.min(most, whole)) * (held.length === 1 && asked.length > 1 ? LONE_WORD : 1);
}

/** Whether the text has three words running from the query, at least two of which carry meaning. */
export function quotes(text: string, query: string): boolean {
  const spaced = ` ${words(text.slice(0, MAX_QUOTING_LENGTH)).join(" ")} `;
  return words(query).some((_, at, all) => {
    const run = all.slice(at, at + 3);
    return (
      run.length === 3 && run.filter((word) => STOP_WORDS.has(word)).length < 2 && spaced.includes(` ${run.join(" ")} `)
    );
  });
}

export function isStrong({ strength = 0 }: { strength?: number }): boolean {
  return strength >= STRONG;
}
