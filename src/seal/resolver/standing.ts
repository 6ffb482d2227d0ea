import { isRemark } from "../documents/payloads.ts";
import type { Cited, Evidence, Facts } from "./evidence.ts";
import { MAX_REPORTS, type Report, type Standing } from "./results.ts";
import { type Trust, tally } from "./trust.ts";

const RECENCY_HALF_LIFE_MS = 90 * 24 * 3_600_000;
const MAX_GROUNDING_VISITS = 1_000;

/** Judges documents by what trusted identities have said of them. */
export class Judge {
  readonly #evidence: Evidence;
  readonly #trust: Trust;
  readonly #now: number;

  constructor(evidence: Evidence, trust: Trust, now: number) {
    this.#evidence = evidence;
    this.#trust = trust;
    this.#now = now;
  }

  /** All but the grounding depth, which does not rank and so is found only for what is shown. */
  standing(document: Facts): Omit<Standing, "groundingDepth"> {
    const trust = this.#trust;
    const { identities } = trust;
    const votes = trust.votesOn(document);
    const { good, bad } = tally(votes);
    const failedForAuthor = this.#authorsFailure(document) && true;
    const endorsed = identities.endorses(document);
    const citing = this.#evidence.citing(document.hash).filter((source) => identities.endorses(source));
    const isOwn = (source: Facts): boolean => identities.same(source.signer, document.signer);
    const isTrusted = (source: Facts): boolean => trust.weightBehind(source) > 0;

    const successor = citing.findLast(
      (source) => source.stance === "supersedes" && (isOwn(source) || isTrusted(source)),
    );
    const supporters = citing.filter((source) => source.stance === "supports" && isTrusted(source) && !isOwn(source));
    const reviewers = votes.filter(({ success, tested }) => success && !tested).map(({ voter }) => voter);
    const isSuccess = (source: Facts): boolean => source.success === 1 && isTrusted(source) && !isOwn(source);
    const successesCiting = citing.filter((source) => leansOn(source) && (isSuccess(source) || this.#isTested(source)));
    const age = this.#now - Math.min(document.createdAt, document.arrivedAt);
    const marks = [
      successor && "superseded",
      bad + (failedForAuthor ? 1 : 0) > good && "failing",
      !endorsed && "unendorsed",
      identities.succession.isDisputed(document.signer) && "disputed",
    ] as const;

    return {
      signals: {
        recency: rounded(0.5 ** (Math.max(0, age) / RECENCY_HALF_LIFE_MS)),
        contributor: endorsed ? rounded(trust.contributorScore(document.signer)) : 0,
        outcomes: rounded((good + 1) / (good + bad + 2)),
        coldStart: !isTrusted(document),
        successes: votes.filter(({ success }) => success).length,
        failures: votes.filter(({ success }) => !success).length,
        corroboration: new Set([...reviewers, ...supporters.map(({ signer }) => identities.of(signer))]).size,
        utility: new Set(successesCiting.map(({ signer }) => identities.of(signer))).size,
      },
      marks: marks.filter((mark) => typeof mark === "string"),
      supersededBy: successor?.hash,
      passedChecks: votes.filter(({ success, verdict }) => success && verdict.checked).length || undefined,
      failedForAuthor,
    };
  }

  reports(document: Facts): Report[] {
    const kindOf = ({ checked, type }: Facts): Report["kind"] =>
      type === "review" ? "review" : checked ? "checks" : "outcome";
    const counted = this.#trust
      .votesOn(document)
      .map(({ verdict, success }) => ({ verdict, success, kind: kindOf(verdict) }));
    const own = this.#authorsFailure(document);
    return [...counted, ...(own ? [{ verdict: own, success: false, kind: "author" as const }] : [])]
      .sort((a, b) => b.verdict.seq - a.verdict.seq)
      .slice(0, MAX_REPORTS)
      .map(({ verdict: { hash, signer }, ...report }) => ({ hash, signer, ...report }));
  }

  groundingDepth(document: Facts): number | null {
    const depths = new Map([[document.seq, { document, depth: 0 }]]);
    for (const { document: each, depth } of depths.values()) {
      if (this.#isTested(each)) return depth;
      if (depths.size > MAX_GROUNDING_VISITS) continue;
      for (const cited of this.#evidence.citedBy(each.seq).filter(leansOn)) {
        if (!depths.has(cited.seq)) depths.set(cited.seq, { document: cited, depth: depth + 1 });
      }
    }
    return null;
  }

  /** Authors cannot vouch for their own work, but are believed when they say that it failed. */
  #authorsFailure({ hash, type, signer }: Facts): Facts | undefined {
    if (isRemark(type)) return undefined;
    const { identities } = this.#trust;
    const outcomes = this.#evidence.outcomesBy(hash, JSON.stringify(identities.keys(signer)));
    const latest = outcomes.find((outcome) => identities.endorses(outcome));
    return latest?.success === 0 ? latest : undefined;
  }

  #isTested(document: Facts): boolean {
    return this.#trust.votesOn(document).some(({ success, tested }) => success && tested);
  }
}

function leansOn({ stance }: Cited): boolean {
  return stance === "supports" || stance === "extends" || stance === "uses";
}

export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}
