import fc from "fast-check";
import { expect, test } from "vitest";
import { stateGiven } from "../mirror/deletion.ts";
import { didWebDocument, resolveDid } from "./did-web.ts";
import { generateKeypair } from "./keypair.ts";
import { Succession } from "./succession.ts";

const { did: key, publicKey } = generateKeypair();

function serving(document, asked = []) {
  const request = async (url) => asked.push(url) && { status: 200, body: Buffer.from(JSON.stringify(document)) };
  return { outbound: { request } };
}

test.each([
  ["did:web:example.com", "https://example.com/.well-known/did.json"],
  ["did:web:example.com%3A8443:team:ada", "https://example.com:8443/team/ada/did.json"],
])("%s is read from its domain", async (did, url) => {
  const asked = [];
  expect(await resolveDid(did, serving(didWebDocument(did, [key]), asked))).toEqual({
    did,
    method: "web",
    keys: [key],
    publicKey,
  });
  expect(asked).toEqual([url]);
});

test("a domain vouches only through its own document's signing keys", async () => {
  const did = "did:web:example.com";
  await expect(resolveDid(did, serving(didWebDocument("did:web:other.example", [key])))).rejects.toThrow(/another DID/);
  await expect(resolveDid(did, serving({ ...didWebDocument(did, [key]), assertionMethod: [] }))).rejects.toThrow(
    /no Ed25519/,
  );
});

test("who succeeds whom, and so what is deleted, does not depend on the order of rotations", () => {
  const name = fc.constantFrom("a", "b", "c", "d", "e");
  const rotations = fc.array(fc.record({ oldKey: name, newKey: name }), { maxLength: 6 });
  fc.assert(
    fc.property(rotations, name, name, (all, signer, deleter) => {
      const [forward, backward] = [new Succession(all), new Succession(all.toReversed())];
      expect(forward.chain(signer).sort()).toEqual(backward.chain(signer).sort());
      expect(stateGiven([deleter], signer, forward)).toBe(stateGiven([deleter], signer, backward));
      if (forward.isDisputed(signer) && deleter !== signer) expect(stateGiven([deleter], signer, forward)).toBe("held");
    }),
  );
});
