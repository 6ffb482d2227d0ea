import type { Standing } from "./results.ts";

export type Candidate = Omit<Standing, "groundingDepth"> & {
  hash: string;
  relevance: number;
  repository: string | null;
};

/** Everything but the words adds at most a fifth. */
const PRIOR_SHARE = 0.2;
const DEMOTION = 0.25;
const THIS_REPOSITORY = 1.5;
const ANOTHER_REPOSITORY = 0.75;

/** Scores and orders candidates, best first. */
export function rank<Each extends Candidate>(
  candidates: Each[],
  repository?: string,
): (Each & { text: number; score: number })[] {
  const best = Math.max(...candidates.map(({ relevance }) => relevance));
  const scored = candidates.map((candidate) => {
    const text = candidate.relevance / best;
    const demoted = candidate.marks.includes("superseded") || candidate.marks.includes("failing");
    const nearness = candidate.repository === repository ? THIS_REPOSITORY : ANOTHER_REPOSITORY;
    const factor = (demoted ? DEMOTION : 1) * (repository && candidate.repository ? nearness : 1);
    return { ...candidate, text, score: text * (1 + PRIOR_SHARE * prior(candidate)) * factor };
  });
  const byHash = new Map(scored.map((each) => [each.hash, each]));
  // A hash cannot cite itself, so the chain of successors ends.
  const belowSuccessors = ({ score, supersededBy = "" }: (typeof scored)[number]): number => {
    const successor = byHash.get(supersededBy);
    return successor ? Math.min(score, belowSuccessors(successor) * 0.99) : score;
  };
  return scored.map((each) => ({ ...each, score: belowSuccessors(each) })).sort((a, b) => b.score - a.score);
}

function prior({ signals: { recency, contributor, outcomes, coldStart } }: Candidate): number {
  return 0.2 * recency + 0.2 * contributor + 0.4 * outcomes + (coldStart ? 0 : 0.2);
}
