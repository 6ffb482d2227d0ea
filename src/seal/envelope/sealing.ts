import { decodeDidKey } from "../identity/did-key.ts";
import { SealError } from "../seal-error.ts";
import { canonicalJson, MAX_DEPTH } from "./canonical.ts";
import {
  type Draft,
  describeIssues,
  type Envelope,
  EnvelopeSchema,
  MAX_CLOCK_LEAD_MS,
  MAX_ENVELOPE_BYTES,
  signerOf,
} from "./envelope.ts";

export interface Keypair {
  did: string;
  publicKey: Uint8Array;
  /** The 32-byte seed of RFC 8032. */
  privateKey: Uint8Array;
}

/** A claim that `did` signed `message`, not yet checked. */
export interface Signed {
  did: string;
  message: string;
  signature: string;
}

/** The cryptography, which Node and the browser each bring. Text is UTF-8, and signatures are base64url. */
export interface Primitives {
  sha256Hex(text: string): string;
  sign(keypair: Keypair, message: string): string;
  verify(signed: Signed): boolean;
}

/** An envelope whose shape and hash are right. It is genuine once its `signatures` verify. */
export interface Examined {
  envelope: Envelope;
  /** The spelling to store and serve. */
  canonical: string;
  signatures: Signed[];
}

export function contentHash(content: object, { sha256Hex }: Primitives): string {
  return `sha256:${sha256Hex(spell(content).content)}`;
}

export function seal(draft: Draft, keypair: Keypair, primitives: Primitives): Envelope {
  const { type, payload, replyTo, to, author = keypair.did, createdAt = new Date().toISOString() } = draft;
  const key = author === keypair.did ? undefined : keypair.did;
  const content = JSON.parse(canonicalJson({ seal: 1, type, author, createdAt, payload, replyTo, to, key }));
  const hash = contentHash(content, primitives);
  const envelope = { ...content, hash, signature: primitives.sign(keypair, messageFor(hash)) };
  return examineAt(envelope, primitives, Date.parse(createdAt)).envelope;
}

/** Everything but the signature checks, which cost the most and which a server runs off its main thread. */
export function examine(value: unknown, primitives: Primitives): Examined {
  return examineAt(value, primitives, Date.now());
}

export function verified({ envelope, signatures }: Examined, { verify }: Primitives): Envelope {
  if (!signatures.every(verify)) throw badSignature();
  return envelope;
}

export function badSignature(): SealError {
  return new SealError("bad_signature", "A signature in this document was not made by the key it names.");
}

function examineAt(value: unknown, primitives: Primitives, now: number): Examined {
  const shape = EnvelopeSchema.safeParse(value);
  if (!shape.success) throw new SealError("invalid_envelope", `Not a Seal envelope. ${describeIssues(shape.error)}`);
  // What arrived is hashed, not the schema's copy of it.
  const envelope = value as Envelope;
  const { content, whole } = spell(envelope);
  if (isTooLarge(whole)) {
    throw new SealError("too_large", `A document may hold ${MAX_ENVELOPE_BYTES / 1024} KiB. Split it, or shorten it.`);
  }
  const { hash, signature, createdAt } = envelope;
  if (hash !== `sha256:${primitives.sha256Hex(content)}`) {
    throw new SealError("bad_hash", "The document's content does not match its hash.");
  }
  if (Date.parse(createdAt) > now + MAX_CLOCK_LEAD_MS) {
    throw new SealError("from_the_future", "createdAt is more than ten minutes ahead. Check both machines' clocks.");
  }
  const did = signerOf(envelope);
  decodeDidKey(did);
  return { envelope, canonical: whole, signatures: [{ did, message: messageFor(hash), signature }] };
}

/** Both canonical forms from one pass: with `hash` and `signature`, and without. */
function spell(envelope: object): { content: string; whole: string } {
  const members = Object.entries(envelope)
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => ({ name, text: `${canonicalJson(name)}:${canonicalJson(value, MAX_DEPTH - 1)}` }));
  const join = (chosen: typeof members): string => `{${chosen.map(({ text }) => text).join(",")}}`;
  return { whole: join(members), content: join(members.filter(({ name }) => name !== "hash" && name !== "signature")) };
}

function isTooLarge(text: string): boolean {
  return text.length * 3 > MAX_ENVELOPE_BYTES && new TextEncoder().encode(text).length > MAX_ENVELOPE_BYTES;
}

function messageFor(hash: string): string {
  return `seal/1\n${hash}`;
}
