import type { Envelope } from "../envelope/envelope.ts";
import { computeContentHash, verifyEnvelope } from "../envelope/signing.ts";

/**
 * The document in a row, or `undefined` if the row is damaged. Checking the signature as well takes about ten times as
 * long, so it is done on request.
 */
export function storedDocument(
  { hash, body }: { hash: string; body: string | null },
  verify = false,
): Envelope | undefined {
  try {
    const envelope = JSON.parse(body ?? "") as Envelope;
    const isWhole = envelope.hash === hash && Boolean(envelope.signature) && computeContentHash(envelope) === hash;
    return isWhole && (!verify || verifyEnvelope(envelope)) ? envelope : undefined;
  } catch {
    return undefined;
  }
}
