import { base64urlnopad } from "@scure/base";
import { KEY_BINDING, memoryApi } from "../../protocol/memory.ts";
import { type SignedDocument, writeDocument } from "../../seal/documents/document.ts";
import { type Draft, type Envelope, signerOf } from "../../seal/envelope/envelope.ts";
import { type Keypair, seal } from "../../seal/envelope/sealing.ts";
import { hub } from "../connection/session.ts";
import { mirror, refreshMemory } from "./mirror.ts";
import { browserPrimitives, keypairOf } from "./primitives.ts";

const STORED_KEY = "canon.seal-key.v1";

/** This browser's own key. Signing out forgets it, and what it signed stays the account's. */
function deviceKey(): Keypair {
  const seed = localStorage.getItem(STORED_KEY) ?? base64urlnopad.encode(crypto.getRandomValues(new Uint8Array(32)));
  localStorage.setItem(STORED_KEY, seed);
  return keypairOf(base64urlnopad.decode(seed));
}

/** Scans for secrets and signs here, so nothing that is refused has left the browser. */
export async function publish(draft: Draft): Promise<SignedDocument> {
  const key = deviceKey();
  const signed = writeDocument(draft, key, browserPrimitives);
  const proof = seal({ type: KEY_BINDING, payload: await hub.call(memoryApi.keyChallenge) }, key, browserPrimitives);
  await hub.call(memoryApi.bindKey, { body: { proof } });
  await mirror.publish(signed.envelope);
  refreshMemory();
  return signed;
}

/** With a tombstone if this browser signed it. Otherwise the hub erases it on the word of its account. */
export async function erase(document: Envelope): Promise<void> {
  const key = deviceKey();
  const { hash } = document;
  const tombstone = { type: "tombstone", payload: { target: hash, reason: "author_request" } };
  if (key.did === signerOf(document)) await mirror.delete(seal(tombstone, key, browserPrimitives));
  else await hub.call(memoryApi.eraseDocument, { params: { hash } });
}
