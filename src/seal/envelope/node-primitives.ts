import { createPrivateKey, createPublicKey, hash, type KeyObject, sign, verify } from "node:crypto";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { decodeDidKey } from "../identity/did-key.ts";
import type { Primitives, Signed } from "./sealing.ts";

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");
const verifyInPool = promisify(verify);

const privateKeys = new WeakMap<Uint8Array, KeyObject>();
const publicKeys = new LRUCache<string, KeyObject>({
  max: 4096,
  memoMethod(did) {
    const x = Buffer.from(decodeDidKey(did)).toString("base64url");
    return createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  },
});

export const nodePrimitives: Primitives = {
  sha256Hex: (text) => hash("sha256", text),
  sign: ({ privateKey }, message) => sign(null, Buffer.from(message), importSeed(privateKey)).toString("base64url"),
  verify: (signed) => verify(null, ...operands(signed)),
};

export async function verifyOffThread(signed: Signed): Promise<boolean> {
  return verifyInPool(null, ...operands(signed));
}

export function importSeed(seed: Uint8Array): KeyObject {
  const key =
    privateKeys.get(seed) ??
    createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
  privateKeys.set(seed, key);
  return key;
}

function operands({ did, message, signature }: Signed): [Buffer, KeyObject, Buffer] {
  return [Buffer.from(message), publicKeys.memo(did), Buffer.from(signature, "base64url")];
}
