import { createPublicKey, randomBytes } from "node:crypto";
import { importSeed } from "../envelope/node-primitives.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { SealError } from "../seal-error.ts";
import { encodeDidKey } from "./did-key.ts";

export function generateKeypair(): Keypair {
  return keypairFromSeed(randomBytes(32));
}

export function keypairFromSeed(seed: Uint8Array): Keypair {
  if (!(seed instanceof Uint8Array) || seed.length !== 32) throw new SealError("invalid_key", "A seed is 32 bytes.");
  const privateKey = Uint8Array.from(seed);
  const spki = createPublicKey(importSeed(privateKey)).export({ format: "der", type: "spki" });
  const publicKey = Uint8Array.from(spki.subarray(-32));
  return { did: encodeDidKey(publicKey), publicKey, privateKey };
}
