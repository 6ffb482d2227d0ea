import type { Evidence, Facts } from "./evidence.ts";
import { Identities } from "./identities.ts";
import type { KeyGroup } from "./results.ts";
import { type Vote, votesBy } from "./votes.ts";

export interface WeightedVote extends Vote {
  voter: string;
  weight: number;
}

const VOUCHED_WEIGHT = 0.5;
const LEAST_WEIGHT = 0.05;

/**
 * Weight, flowing outward from the roots along successful outcomes and passing reviews. A root gives half a weight to
 * each identity it vouches for. Anyone else has half of their own to share out, so minting keys multiplies nothing.
 * Strangers' votes are never read.
 */
export class Trust {
  readonly identities: Identities;
  readonly #weights = new Map<string, number>();
  readonly #votesOn = new Map<string, WeightedVote[]>();
  readonly #votesFor = new Map<string, WeightedVote[]>();

  constructor(evidence: Evidence, groups: KeyGroup[]) {
    this.identities = new Identities(evidence.rotations(), groups);
    const roots = groups.flatMap(({ keys, trusted }) => (trusted ? keys : []));
    const barred = new Set(
      groups.flatMap(({ keys, trusted }) => (trusted ? [] : keys.map((key) => this.identities.of(key)))),
    );
    let ring = new Map(roots.map((key) => [this.identities.of(key), 1]));
    while (ring.size > 0) {
      for (const [identity, weight] of ring) this.#weights.set(identity, weight);
      ring = new Map([...this.#spread(ring, evidence)].filter(([identity]) => !barred.has(identity)));
    }
  }

  weightOf(key: string): number {
    return this.#weights.get(this.identities.of(key)) ?? 0;
  }

  /** The weight behind a document: its author's, unless the key had been retired. */
  weightBehind(document: Facts): number {
    return this.identities.endorses(document) ? this.weightOf(document.signer) : 0;
  }

  votesOn({ hash }: Facts): WeightedVote[] {
    return this.#votesOn.get(hash) ?? [];
  }

  /** From 0 towards 1, as trusted votes on an identity's documents come out well. */
  contributorScore(key: string): number {
    const { good, bad } = tally(this.#votesFor.get(this.identities.of(key)) ?? []);
    return good / (good + bad + 2);
  }

  /** Records this ring's votes, and gives the next ring: those it vouches for who have no weight yet. */
  #spread(ring: Map<string, number>, evidence: Evidence): Map<string, number> {
    const next = new Map<string, number>();
    for (const [voter, weight] of ring) {
      const vouchedFor = new Set<string>();
      for (const vote of votesBy(voter, evidence, this.identities)) {
        append(this.#votesOn, vote.subject.hash, { ...vote, voter, weight });
        if (!this.identities.endorses(vote.subject)) continue;
        const author = this.identities.of(vote.subject.signer);
        append(this.#votesFor, author, { ...vote, voter, weight });
        if (vote.success && !this.#weights.has(author)) vouchedFor.add(author);
      }
      const share = weight === 1 ? VOUCHED_WEIGHT : weight / 2 / vouchedFor.size;
      for (const author of vouchedFor) next.set(author, Math.min(VOUCHED_WEIGHT, (next.get(author) ?? 0) + share));
    }
    return new Map([...next].filter(([, weight]) => weight >= LEAST_WEIGHT));
  }
}

export function tally(votes: WeightedVote[]): { good: number; bad: number } {
  const total = (outcome: boolean): number => votes.reduce((sum, v) => sum + (v.success === outcome ? v.weight : 0), 0);
  return { good: total(true), bad: total(false) };
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}
