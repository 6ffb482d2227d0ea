import { base58, hex } from "@scure/base";
import { LRUCache } from "lru-cache";
import { DidKeySchema } from "../envelope/envelope.ts";
import { SealError } from "../seal-error.ts";

const PREFIX = "did:key:z";
const ED25519_MULTICODEC = [0xed, 0x01];

const FIELD_PRIME = 2n ** 255n - 19n;
const ORDER_8_Y = 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n;
/** Anyone can sign for the eight points of small order, and OpenSSL accepts them. */
const SMALL_ORDER_Y = new Set([0n, 1n, FIELD_PRIME - 1n, ORDER_8_Y, FIELD_PRIME - ORDER_8_Y]);

const decoded = new LRUCache<string, Uint8Array>({ max: 4096, memoMethod: (did) => decode(did) });

export function encodeDidKey(publicKey: Uint8Array): string {
  if (publicKey.length !== 32) throw new SealError("invalid_key", "An Ed25519 public key is 32 bytes.");
  return PREFIX + base58.encode(Uint8Array.of(...ED25519_MULTICODEC, ...publicKey));
}

/** The public key inside a `did:key`. Throws unless it is an Ed25519 key that only its holder can sign for. */
export function decodeDidKey(did: string): Uint8Array {
  return decoded.memo(did).slice();
}

function decode(did: string): Uint8Array {
  const bytes = DidKeySchema.safeParse(did).success ? base58.decode(did.slice(PREFIX.length)) : Uint8Array.of();
  if (bytes.length !== 34 || ED25519_MULTICODEC.some((byte, at) => bytes[at] !== byte)) {
    throw new SealError("invalid_key", "This is not an Ed25519 did:key.");
  }
  const publicKey = bytes.slice(2);
  const y = BigInt.asUintN(255, BigInt(`0x${hex.encode(publicKey.toReversed())}`));
  if (y >= FIELD_PRIME || SMALL_ORDER_Y.has(y)) throw new SealError("invalid_key", "Anyone could sign for this key.");
  return publicKey;
}
