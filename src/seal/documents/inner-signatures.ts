import { base64urlnopad, hex } from "@scure/base";
import { canonicalJson } from "../envelope/canonical.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import type { Signed } from "../envelope/sealing.ts";
import { decodeDidKey } from "../identity/did-key.ts";
import { SealError } from "../seal-error.ts";
import { type DocumentOf, isOfType } from "./payloads.ts";

/** A meeting so far. `convener` is the `did:key` that will sign the whole record. */
export interface Meeting {
  convener: string;
  meetingType: string;
  topic: string;
  meetingId?: string;
  statements: { speaker: string; text: string; signature: string }[];
}

export function rotationMessage(oldDid: string, newDid: string): string {
  return `seal/1 rotation\n${oldDid}\n${newDid}`;
}

/** Covers the statement before it too, so none can be moved to another meeting or another place in this one. */
export function statementMessage(meeting: Meeting, speaker: string, text: string): string {
  const { convener, meetingType, topic, meetingId, statements } = meeting;
  const follows = statements.at(-1)?.signature;
  return `seal/1 statement\n${canonicalJson({ convener, meetingType, topic, meetingId, follows, speaker, text })}`;
}

/** The signatures that a payload holds besides its author's. */
export function innerSignatures(envelope: Envelope): Signed[] {
  if (isOfType(envelope, "key-rotation")) return [successorConsent(envelope)];
  if (!isOfType(envelope, "meeting")) return [];
  const { statements } = envelope.payload;
  return statements.map(({ speaker, text, signature }, at) => {
    decodeDidKey(speaker);
    const soFar = { ...envelope.payload, convener: signerOf(envelope), statements: statements.slice(0, at) };
    return { did: speaker, message: statementMessage(soFar, speaker, text), signature };
  });
}

function successorConsent(rotation: DocumentOf<"key-rotation">): Signed {
  const { newDid, newPublicKey, proof } = rotation.payload;
  const key = decodeDidKey(newDid);
  if (![base64urlnopad.encode(key), hex.encode(key), newDid.slice("did:key:".length)].includes(newPublicKey)) {
    throw new SealError("invalid_payload", "newPublicKey is not the key inside newDid.");
  }
  if (newDid === signerOf(rotation)) throw new SealError("invalid_payload", "A key cannot succeed itself.");
  return { did: newDid, message: rotationMessage(signerOf(rotation), newDid), signature: proof };
}
