import { base58, base64urlnopad } from "@scure/base";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { createOutbound, type Outbound } from "../../http/outbound.ts";
import { DidSchema } from "../envelope/envelope.ts";
import { SealError } from "../seal-error.ts";
import { decodeDidKey, encodeDidKey } from "./did-key.ts";

export interface ResolvedDid {
  did: string;
  method: "key" | "web";
  /** The keys that may sign for it, each as a `did:key`. */
  keys: string[];
  /** The first of those keys. */
  publicKey: Uint8Array;
}

const Method = z.object({
  id: z.string(),
  publicKeyMultibase: z.string().max(100).optional(),
  publicKeyBase58: z.string().max(100).optional(),
  publicKeyJwk: z.object({ crv: z.string().optional(), x: z.string().optional() }).optional(),
});
const DidDocument = z.object({
  id: z.string(),
  verificationMethod: z.array(Method).default([]),
  assertionMethod: z.array(z.union([z.string(), Method])).optional(),
});

/** A `did:web` is looked up over HTTPS, and never at a private address unless `outbound` allows it. */
export async function resolveDid(
  did: string,
  { outbound = createOutbound() }: { outbound?: Outbound } = {},
): Promise<ResolvedDid> {
  if (!DidSchema.safeParse(did).success) throw new SealError("invalid_key", "Use an Ed25519 did:key or a did:web.");
  if (did.startsWith("did:key:")) return { did, method: "key", keys: [did], publicKey: decodeDidKey(did) };
  try {
    const { status, body } = await outbound.request(didWebUrl(did), { maxBytes: 64 * 1024, timeoutMs: 5_000 });
    if (status !== 200) throw new Error(`Its server answered ${status}.`);
    const document = DidDocument.parse(JSON.parse(new TextDecoder().decode(body)));
    if (document.id !== did) throw new Error("The document there is another DID's.");
    const keys = signingMethods(document).flatMap(asDidKey);
    if (!keys[0]) throw new Error("It lists no Ed25519 key for signing.");
    return { did, method: "web", keys, publicKey: decodeDidKey(keys[0]) };
  } catch (cause) {
    throw new SealError("unresolved_did", `Cannot resolve ${did}. ${(cause as Error).message}`, { cause });
  }
}

/** The keys a DID stands for, remembered for five minutes. A domain that cannot be read vouches for none. */
export type KeyDirectory = (did: string) => Promise<string[]>;

export function keyDirectory(outbound: Outbound): KeyDirectory {
  const known = new LRUCache<string, Promise<string[]>>({
    max: 1000,
    ttl: 5 * 60_000,
    memoMethod: (did) =>
      resolveDid(did, { outbound }).then(
        ({ keys }) => keys,
        () => [],
      ),
  });
  return async (did) => (did.startsWith("did:web:") ? known.memo(did) : [did]);
}

export function didWebUrl(did: string): string {
  const [host = "", ...path] = did.slice("did:web:".length).split(":");
  return `https://${decodeURIComponent(host)}/${path.join("/") || ".well-known"}/did.json`;
}

/** The `did.json` that a domain serves to vouch for these keys. */
export function didWebDocument(did: string, keys: string[]): object {
  const verificationMethod = keys.map((key) => {
    const publicKeyMultibase = key.slice("did:key:".length);
    return { id: `${did}#${publicKeyMultibase}`, type: "Multikey", controller: did, publicKeyMultibase };
  });
  const context = ["https://www.w3.org/ns/did/v1", "https://w3id.org/security/multikey/v1"];
  return { "@context": context, id: did, verificationMethod, assertionMethod: verificationMethod.map(({ id }) => id) };
}

function signingMethods({
  verificationMethod,
  assertionMethod,
}: z.infer<typeof DidDocument>): z.infer<typeof Method>[] {
  const fragment = (id: string): string => id.slice(id.indexOf("#"));
  const named = (entry: string) => verificationMethod.filter(({ id }) => fragment(id) === fragment(entry));
  return assertionMethod?.flatMap((entry) => (typeof entry === "string" ? named(entry) : entry)) ?? verificationMethod;
}

function asDidKey({ publicKeyMultibase, publicKeyBase58, publicKeyJwk }: z.infer<typeof Method>): string[] {
  if (publicKeyMultibase?.startsWith("z6Mk")) return [`did:key:${publicKeyMultibase}`];
  if (publicKeyJwk?.crv === "Ed25519" && publicKeyJwk.x) return [encodeDidKey(base64urlnopad.decode(publicKeyJwk.x))];
  const raw = base58.decode(publicKeyBase58 ?? "");
  return raw.length === 32 ? [encodeDidKey(raw)] : [];
}
