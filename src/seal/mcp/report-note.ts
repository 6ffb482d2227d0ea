import { isOfType, isRemark } from "../documents/payloads.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import { SealError } from "../seal-error.ts";
import type { SealSession } from "../session/session.ts";

/** Why an outcome or a review that was just published does not count as others do, if it does not. */
export async function noteOnReport(seal: SealSession, report: Envelope): Promise<string | undefined> {
  const hash = isOfType(report, "outcome")
    ? report.payload.target
    : isOfType(report, "review") && report.payload.targetHash;
  if (!hash) return undefined;
  const target = await seal.mirror.document(hash).catch((error: unknown) => {
    if (!(error instanceof SealError) || ![404, 410].includes(error.status ?? 0)) throw error;
  });
  if (!target) return "This does not count, since the mirror does not hold the document that it is about.";
  if (target.type === "invocation") return undefined;
  const { reports } = await seal.mirror.standing(hash);
  const counted = reports?.find((each) => each.hash === report.hash);
  if (counted?.kind === "author")
    return "It is your own lesson, so it is marked as having failed. Correct it with `replaces`.";
  if (counted) return undefined;
  if ((await seal.dids()).includes(signerOf(target)))
    return "This is your own document, so the outcome does not rank it.";
  if ((await seal.mirror.profile(signerOf(report))).weight === 0) {
    return "This does not count yet: nobody trusted on this mirror has vouched for your key.";
  }
  if (!reports || isRemark(target.type)) return undefined;
  return report.type === "review"
    ? "This does not count. A review counts if it passes or fails another person's document, on which you gave no outcome."
    : "This does not count: a person and their agents are one author, and cannot vouch for their own lesson.";
}
