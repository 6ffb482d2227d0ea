import { SealError } from "../seal-error.ts";
import type { Draft, Envelope } from "./envelope.ts";
import { nodePrimitives } from "./node-primitives.ts";
import { contentHash, examine, type Keypair, seal, verified } from "./sealing.ts";

/** Signs whatever it is given. `signDocument` also checks the payload and scans it for secrets. */
export function signEnvelope(draft: Draft, keypair: Keypair): Envelope {
  return seal(draft, keypair, nodePrimitives);
}

/** Gives the envelope if its hash and signature hold, and otherwise throws a `SealError` that says why. */
export function openEnvelope(value: unknown): Envelope {
  return verified(examine(value, nodePrimitives), nodePrimitives);
}

export function verifyEnvelope(value: unknown): value is Envelope {
  try {
    openEnvelope(value);
    return true;
  } catch (error) {
    if (error instanceof SealError) return false;
    throw error;
  }
}

/** The hash of an envelope's content. Its own `hash` and `signature`, if present, are left out. */
export function computeContentHash(envelope: object): string {
  return contentHash(envelope, nodePrimitives);
}
