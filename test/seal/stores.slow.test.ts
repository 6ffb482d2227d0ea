import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FsStore, generateKeypair, R2Store, RemoteStore, Resolver } from "../../src/seal/index.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { minio, startS3 } from "../harness/s3-server.ts";
import { scratchDirectory } from "../harness/scratch.ts";
import { note, outcome, testMirror, tombstone } from "./mirrors.ts";

const [ada, ben] = [generateKeypair(), generateKeypair()];

async function expectRebuiltFrom(store) {
  const [kept, doomed] = [note(ada, "Kept note"), note(ada, "Doomed note")];
  const first = await testMirror("sqlite", { store });
  await first.add(kept, doomed, tombstone(ada, doomed));
  await first.close();
  expect([await store.get(kept.hash), await store.has(doomed.hash)]).toEqual([kept, false]);
  const rebuilt = await testMirror("sqlite", { store });
  expect([await rebuilt.titles("note"), await rebuilt.post(doomed)]).toEqual([["Kept note"], 410]);
}

test("a mirror is rebuilt from a folder alone", () => expectRebuiltFrom(new FsStore(scratchDirectory())));

test.skipIf(!minio)("a mirror is rebuilt from a bucket alone", async () => {
  await expectRebuiltFrom(new R2Store((await startS3()).options));
});

test("a store that was put back to an earlier state is brought up to the log at the next start", async () => {
  const store = new FsStore(scratchDirectory());
  const [kept, doomed] = [note(ada, "Kept note"), note(ada, "Doomed note")];
  const deletion = tombstone(ada, doomed);
  const mirror = await testMirror("sqlite", { store });
  await mirror.add(doomed, kept, deletion);
  await mirror.close();
  await Promise.all([store.put(doomed), store.delete(kept.hash), store.delete(deletion.hash)]);
  await mirror.again({ port: 0 });
  expect(await Promise.all([doomed, kept, deletion].map(({ hash }) => store.has(hash)))).toEqual([false, true, true]);
});

test("a resolver stops showing what was taken out of its folder", async () => {
  const store = new FsStore(scratchDirectory());
  const resolver = new Resolver(store);
  cleanUp(() => resolver.close());
  const document = note(ada, "Retry with jitter");
  await store.put(document);
  expect(await resolver.resolve("jitter")).toHaveLength(1);
  await store.delete(document.hash);
  expect(await resolver.resolve("jitter")).toEqual([]);
  await store.put(document);
  expect(await resolver.resolve("jitter")).toHaveLength(1);
});

test("a damaged index is rebuilt", async () => {
  const mirror = await testMirror();
  await mirror.add(note(ada, "Still here"));
  await mirror.titles("still");
  await mirror.close();
  writeFileSync(join(mirror.settings.directory, "index.db"), "rubbish".repeat(1000));
  expect(await (await mirror.again({ port: 0 })).titles("still")).toEqual(["Still here"]);
});

test("a store verifies what goes in and what comes out", async () => {
  const folder = scratchDirectory();
  const store = new FsStore(folder);
  const document = note(ada, "True");
  await expect(store.put({ ...document, type: "claim" })).rejects.toMatchObject({ code: "bad_hash" });
  await store.put(document);
  const hex = document.hash.slice("sha256:".length);
  writeFileSync(join(folder, "sha256", hex.slice(0, 2), `${hex}.json`), JSON.stringify(note(ada, "Another")));
  await expect(store.get(document.hash)).rejects.toMatchObject({ code: "store_damaged" });
});

test.each([
  ["a folder", async () => new FsStore(scratchDirectory())],
  ["a mirror", async () => new RemoteStore((await testMirror()).url)],
])("a resolver ranks %s by its own roots, and keeps up with it", async (_, open) => {
  const store = await open();
  const resolver = new Resolver(store, { roots: [ben.did] });
  cleanUp(() => resolver.close());
  const document = note(ada, "Retry with jitter");
  await store.put(document);
  await store.put(outcome(ben, document));
  expect(await resolver.resolve("jitter")).toMatchObject([{ hash: document.hash, groundingDepth: 0 }]);
  await store.put(tombstone(ada, document));
  expect(await resolver.resolve("jitter")).toEqual([]);
});
