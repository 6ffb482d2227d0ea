import { ed25519 } from "@noble/curves/ed25519.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { base64urlnopad } from "@scure/base";
import type { Keypair, Primitives } from "../../seal/envelope/sealing.ts";
import { decodeDidKey, encodeDidKey } from "../../seal/identity/did-key.ts";

/** Not `crypto.subtle`, which a page on plain HTTP does not get. */
export const browserPrimitives: Primitives = {
  sha256Hex: (text) => bytesToHex(sha256(utf8ToBytes(text))),
  sign: ({ privateKey }, message) => base64urlnopad.encode(ed25519.sign(utf8ToBytes(message), privateKey)),
  verify: ({ did, message, signature }) =>
    ed25519.verify(base64urlnopad.decode(signature), utf8ToBytes(message), decodeDidKey(did), { zip215: false }),
};

export function keypairOf(privateKey: Uint8Array): Keypair {
  const publicKey = ed25519.getPublicKey(privateKey);
  return { did: encodeDidKey(publicKey), publicKey, privateKey };
}
