import type { Evidence, Facts } from "./evidence.ts";
import type { Identities } from "./identities.ts";

export interface Vote {
  subject: Facts;
  /** The outcome or the review that casts it. */
  verdict: Facts;
  success: boolean;
  /** An outcome, as opposed to a review. */
  tested: boolean;
}

/** One vote per document: the latest outcome or, without one, the latest review. None on one's own documents. */
export function votesBy(identity: string, evidence: Evidence, identities: Identities): Vote[] {
  const verdicts = identities
    .keys(identity)
    .flatMap((key) => evidence.verdictsBy(key))
    .filter((verdict) => identities.endorses(verdict))
    .sort(
      (a, b) =>
        Number(a.type === "outcome") - Number(b.type === "outcome") || a.createdAt - b.createdAt || a.seq - b.seq,
    );
  const latest = new Map<string, Vote>();
  for (const verdict of verdicts) {
    const vote = interpret(verdict, evidence, identities);
    if (!vote || identities.same(vote.subject.signer, identity)) continue;
    if (verdict.success === null) latest.delete(vote.subject.hash);
    else latest.set(vote.subject.hash, vote);
  }
  return [...latest.values()];
}

/** A caller's word on its own call, or on the provider's answer to it, is a vote on the capability. */
function interpret(verdict: Facts, evidence: Evidence, identities: Identities): Vote | undefined {
  const about = (facts: Facts): Facts | undefined => (facts.target ? evidence.document(facts.target) : undefined);
  const target = about(verdict);
  if (!target) return undefined;
  const tested = verdict.type === "outcome";
  const answer = target.type === "outcome" ? target : undefined;
  const call = answer ? about(answer) : target;
  if (!tested || call?.type !== "invocation")
    return { subject: target, verdict, success: verdict.success === 1, tested };

  const capability = about(call);
  if (capability?.type !== "capability" || !identities.same(verdict.signer, call.signer)) return undefined;
  if (!identities.same(call.provider ?? "", capability.signer)) return undefined;
  if (answer && !identities.same(answer.signer, capability.signer)) return undefined;
  return { subject: capability, verdict, success: verdict.success === 1 && answer?.success !== 0, tested };
}
