import type { Blobs } from "./blob-store.ts";
import { folderBlobs } from "./blobs-folder.ts";
import { bucketBlobs, parseBucketUrl } from "./blobs-s3.ts";

export type { Blobs };

/**
 * `url` is a folder, or `s3://BUCKET/PREFIX?endpoint=https://HOST&region=REGION`.
 * A bucket's credentials are `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and, if set, `AWS_SESSION_TOKEN`.
 */
export function openBlobs(url: string, env: NodeJS.ProcessEnv = process.env): Blobs {
  if (url.startsWith("s3://")) return withCheckedKeys(bucketBlobs(parseBucketUrl(url, env)));
  const folder = url.replace(/^file:(\/\/)?/, "");
  if (/^\w+:\/\//.test(folder)) throw new Error("The blob URL must start with s3:// or name a folder.");
  return withCheckedKeys(folderBlobs(folder));
}

function withCheckedKeys(blobs: Blobs): Blobs {
  return {
    put: async (key, bytes) => blobs.put(checked(key), bytes),
    get: async (key) => blobs.get(checked(key)),
    delete: async (key) => blobs.delete(checked(key)),
    list: (folder = "") => blobs.list(folder && checked(folder.replace(/\/$/, ""))),
  };
}

function checked(key: string): string {
  if (key.length <= 512 && key.split("/").every((part) => /^[\w-][\w.-]*$/.test(part))) return key;
  throw new Error(`${JSON.stringify(key.slice(0, 80))} cannot name a stored file.`);
}
