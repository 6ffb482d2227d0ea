import { describe, expect, test } from "vitest";
import { minio, startS3 } from "../../test/harness/s3-server.ts";
import { scratchDirectory } from "../../test/harness/scratch.ts";
import { openBlobs } from "./blobs.ts";

async function keys(blobs, folder) {
  const found = [];
  for await (const key of blobs.list(folder)) found.push(key);
  return found.sort();
}

async function storesAndForgets(blobs) {
  expect(await keys(blobs)).toEqual([]);
  await blobs.put("a/b/one.bin", Buffer.from("first"));
  await blobs.put("a/b/one.bin", Buffer.of(0, 255));
  await blobs.put("ab/two", Buffer.of());
  expect(await blobs.get("a/b/one.bin")).toEqual(Buffer.of(0, 255));
  expect(await keys(blobs)).toEqual(["a/b/one.bin", "ab/two"]);
  expect(await keys(blobs, "a")).toEqual(["a/b/one.bin"]);
  await blobs.delete("a/b/one.bin");
  await blobs.delete("never/there");
  expect(await blobs.get("a/b/one.bin")).toBeUndefined();
}

test("a folder stores, lists and forgets", () => storesAndForgets(openBlobs(`${scratchDirectory()}/new/folder`)));

test.each(["../x", "/x", "a//b", ".hidden", "a b", ""])("%j is not a key", async (key) => {
  await expect(openBlobs(scratchDirectory()).put(key, Buffer.of())).rejects.toThrow("cannot name");
});

describe.skipIf(!minio)("a bucket", () => {
  test("stores, lists and forgets, and tells a wrong bucket or password from a missing key", async () => {
    const { url, env } = await startS3();
    await storesAndForgets(openBlobs(url, env));
    await expect(openBlobs(url.replace("//canon", "//other"), env).get("x")).rejects.toThrow("NoSuchBucket");
    await expect(openBlobs(url, { ...env, AWS_SECRET_ACCESS_KEY: "wrong" }).get("x")).rejects.toThrow("403");
  });
});
