/** A match of this strength or more is worth acting on. */
export const STRONG = 0.5;

/** A pasted error holds many words that no lesson would, so no query is taken to say more than this many rare words do. */
const MOST_ASKED = 7;
/** Stands for the documents not yet written, since a small memory cannot tell a common word from a rare one. */
const UNSEEN_DOCUMENTS = 20;

export interface QueryWord {
  /** How many documents hold it. */
  frequency: number;
  isHeld: boolean;
}

/** The share of a query that a document holds, from 0 to 1. A word counts by its rarity, and in full if nothing holds it. */
export function strengthOf(words: QueryWord[], documentCount: number): number {
  const rarity = (frequency: number): number =>
    Math.log(1 + (documentCount + UNSEEN_DOCUMENTS) / Math.max(1, frequency));
  const weigh = (some: QueryWord[]): number =>
    some.reduce((sum, { frequency }) => sum + rarity(frequency) / rarity(1), 0);
  const held = weigh(words.filter(({ isHeld }) => isHeld));
  return held === 0 ? 0 : Math.min(1, held / Math.min(MOST_ASKED, weigh(words)));
}

export function isStrong({ strength = 0 }: { strength?: number }): boolean {
  return strength >= STRONG;
}
