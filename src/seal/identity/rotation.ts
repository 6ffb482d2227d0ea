import { base64urlnopad } from "@scure/base";
import { rotationMessage } from "../documents/inner-signatures.ts";
import type { KeyRotationPayload } from "../documents/payloads.ts";
import type { Envelope } from "../envelope/envelope.ts";
import { nodePrimitives } from "../envelope/node-primitives.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { signEnvelope } from "../envelope/signing.ts";

/** The old key names its successor, and the successor consents. */
export function signRotation(old: Keypair, next: Keypair, reason: KeyRotationPayload["reason"]): Envelope {
  const payload: KeyRotationPayload = {
    newDid: next.did,
    newPublicKey: base64urlnopad.encode(next.publicKey),
    reason,
    effectiveAt: new Date().toISOString(),
    proof: nodePrimitives.sign(next, rotationMessage(old.did, next.did)),
  };
  return signEnvelope({ type: "key-rotation", payload }, old);
}
