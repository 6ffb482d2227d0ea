import { sign } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ED25519_TORSION_SUBGROUP } from "@noble/curves/ed25519.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeDidKey, encodeDidKey } from "../identity/did-key.ts";
import { generateKeypair, keypairFromSeed } from "../identity/keypair.ts";
import { canonicalJson } from "./canonical.ts";
import { importSeed, nodePrimitives } from "./node-primitives.ts";
import { computeContentHash, openEnvelope, signEnvelope, verifyEnvelope } from "./signing.ts";

const reference = process.env.CANON_REFERENCE_DATA;
const bytes = (hex) => Buffer.from(hex, "hex");
const key = keypairFromSeed(bytes("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"));
const draft = { type: "knowledge", createdAt: "2026-01-01T00:00:00.000Z", payload: { title: "Grüße", body: "hello" } };
const example = signEnvelope(draft, key);
const refusal = (code) => expect.objectContaining({ code });

test("the protocol's worked example", () => {
  expect(example).toMatchObject({
    author: "did:key:z6MktwupdmLXVVqTzCw4i46r4uGyosGXRnR3XjN4Zq7oMMsw",
    hash: "sha256:2d5f6c872f3f6598761df3e225efd7fcc59d5b67362f4b94767b071b34a54c76",
    signature: "uBNLR3VtaRTF_2qXU4B1dkTxA2DGzSIPLkFQz6egtckSXHzfvfQ7LJD_z_R-8lJXI0rX499GLVzf8QlXXkTLAQ",
  });
});

describe.skipIf(!reference)("the standards' vectors", () => {
  const read = (...path) => readFileSync(join(reference, "seal", ...path), "utf8");

  test("RFC 8785", () => {
    const names = readdirSync(join(reference, "seal/rfc8785/input"));
    expect(names).toHaveLength(6);
    for (const name of names) {
      expect(canonicalJson(JSON.parse(read("rfc8785/input", name)))).toBe(read("rfc8785/output", name));
    }
  });

  test("RFC 8032", () => {
    const vectors = JSON.parse(read("rfc8032/ed25519.json"));
    expect(vectors).toHaveLength(5);
    for (const { secretKey, publicKey, message, signature } of vectors) {
      const keypair = keypairFromSeed(bytes(secretKey));
      expect(Buffer.from(keypair.publicKey)).toEqual(bytes(publicKey));
      expect(sign(null, bytes(message), importSeed(keypair.privateKey))).toEqual(bytes(signature));
      const signed = { did: keypair.did, message: bytes(message), signature: bytes(signature).toString("base64url") };
      expect(nodePrimitives.verify(signed)).toBe(true);
    }
  });

  test("did:key", () => {
    const vectors = Object.entries(JSON.parse(read("did-key/ed25519-x25519.json")));
    expect(vectors).toHaveLength(5);
    for (const [did, { seed }] of vectors) {
      const keypair = keypairFromSeed(bytes(seed));
      expect([keypair.did, decodeDidKey(did)]).toEqual([did, keypair.publicKey]);
    }
  });
});

test("any change to the content fails, even with the hash made to match", () => {
  const payload = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }));
  const change = fc.oneof(
    fc.record({ payload }),
    fc.record({ type: fc.constantFrom("claim", "other") }),
    fc.record({ createdAt: fc.constantFrom("2026-01-01T00:00:00Z", "2025-01-01T00:00:00.000Z") }),
    fc.record({ author: fc.constant(generateKeypair().did) }),
    fc.record({ author: fc.constant("did:web:example.com"), key: fc.constant(key.did) }),
    fc.record({ replyTo: fc.constant(example.hash) }),
    fc.record({ to: fc.constantFrom([], [key.did]) }),
    fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 1 }), { minKeys: 1 }),
  );
  fc.assert(
    fc.property(payload, change, (fields, changed) => {
      const signed = signEnvelope({ ...draft, payload: fields }, key);
      expect(verifyEnvelope(JSON.parse(JSON.stringify(signed, null, 2)))).toBe(true);
      const altered = { ...signed, ...changed };
      fc.pre(canonicalJson(altered) !== canonicalJson(signed));
      expect(verifyEnvelope(altered)).toBe(false);
      expect(verifyEnvelope({ ...altered, hash: computeContentHash(altered) })).toBe(false);
    }),
    { numRuns: 300 },
  );
});

test("changing any one character of the stored form fails", () => {
  const text = canonicalJson(example);
  for (let at = 0; at < text.length; at++) {
    const altered = text.slice(0, at) + String.fromCharCode(text.charCodeAt(at) ^ 1) + text.slice(at + 1);
    expect(() => openEnvelope(JSON.parse(altered)), altered).toThrow();
  }
});

test("keys that anyone can sign for are refused", () => {
  for (const point of ED25519_TORSION_SUBGROUP) {
    expect(() => decodeDidKey(encodeDidKey(bytes(point)))).toThrow(refusal("invalid_key"));
  }
  const identity = bytes("01".padEnd(64, "0"));
  const content = { seal: 1, ...draft, author: encodeDidKey(identity) };
  const signature = Buffer.concat([identity, Buffer.alloc(32)]).toString("base64url");
  expect(verifyEnvelope({ ...content, hash: computeContentHash(content), signature })).toBe(false);
});

test("limits of size, depth, time and spelling", () => {
  const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${"}".repeat(levels)}`);
  const signing = (changes) => () => openEnvelope(signEnvelope({ ...draft, ...changes }, key));
  expect(signing({ payload: nested(31) })).not.toThrow();
  expect(signing({ payload: nested(32) })).toThrow(refusal("too_deep"));
  expect(() => openEnvelope({ ...example, payload: nested(50_000) })).toThrow(refusal("too_deep"));
  expect(signing({ payload: { text: "é".repeat(131_072) } })).toThrow(refusal("too_large"));
  expect(signing({ payload: { text: "\ud800" } })).toThrow(refusal("invalid_envelope"));
  expect(signing({ createdAt: new Date(Date.now() + 9 * 60_000).toISOString() })).not.toThrow();
  expect(signing({ createdAt: new Date(Date.now() + 15 * 60_000).toISOString() })).toThrow(refusal("from_the_future"));
  expect(verifyEnvelope({ ...example, signature: example.signature.replace(/Q$/, "R") })).toBe(false);
});
