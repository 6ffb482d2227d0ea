import { resolve } from "node:path";
import { type Blobs, openBlobs } from "../../storage/blobs.ts";
import { type BucketOptions, bucketBlobs } from "../../storage/blobs-s3.ts";
import { canonicalJson } from "../envelope/canonical.ts";
import { type Envelope, HashSchema } from "../envelope/envelope.ts";
import { openEnvelope } from "../envelope/signing.ts";
import { SealError } from "../seal-error.ts";
import type { Store } from "./store.ts";

/** One file per document, in its canonical form, at `sha256/ab/abcd….json`. */
export class BlobStore implements Store {
  readonly location: string;
  readonly #blobs: Blobs;

  constructor(blobs: Blobs, location: string) {
    this.#blobs = blobs;
    this.location = location;
  }

  async put(envelope: Envelope): Promise<void> {
    await this.#blobs.put(keyFor(openEnvelope(envelope).hash), Buffer.from(canonicalJson(envelope)));
  }

  async get(hash: string): Promise<Envelope | undefined> {
    const bytes = await this.#blobs.get(keyFor(hash));
    if (!bytes) return undefined;
    try {
      const envelope = openEnvelope(JSON.parse(new TextDecoder().decode(bytes)));
      if (envelope.hash !== hash) throw new Error("It is another document.");
      return envelope;
    } catch (cause) {
      throw new SealError("store_damaged", `The copy of ${hash} in ${this.location} fails verification.`, { cause });
    }
  }

  async has(hash: string): Promise<boolean> {
    return (await this.get(hash)) !== undefined;
  }

  async delete(hash: string): Promise<void> {
    await this.#blobs.delete(keyFor(hash));
  }

  async *list(): AsyncIterable<string> {
    for await (const key of this.#blobs.list("sha256")) {
      const hex = /\/([0-9a-f]{64})\.json$/.exec(key)?.[1];
      if (hex) yield `sha256:${hex}`;
    }
  }
}

export class FsStore extends BlobStore {
  constructor(directory: string) {
    super(openBlobs(resolve(directory)), resolve(directory));
  }
}

/** For Cloudflare R2 give `accountId`; for any other S3 service, `endpoint`. */
export type R2StoreOptions = Omit<BucketOptions, "endpoint"> & ({ endpoint: string } | { accountId: string });

export class R2Store extends BlobStore {
  constructor(options: R2StoreOptions) {
    const endpoint = "endpoint" in options ? options.endpoint : `https://${options.accountId}.r2.cloudflarestorage.com`;
    const { bucket, prefix, region, accessKeyId, secretAccessKey, sessionToken } = options;
    const blobs = bucketBlobs({ endpoint, bucket, prefix, region, accessKeyId, secretAccessKey, sessionToken });
    super(blobs, `${endpoint}/${bucket}/${prefix ?? ""}`);
  }
}

/** The store in a folder, or at an `s3://` URL. */
export function storeAt(url: string): Store {
  return url.includes("://") ? new BlobStore(openBlobs(url), url) : new FsStore(url);
}

function keyFor(hash: string): string {
  if (!HashSchema.safeParse(hash).success)
    throw new SealError("invalid_hash", "Use sha256: and 64 lower-case hex digits.");
  const hex = hash.slice("sha256:".length);
  return `sha256/${hex.slice(0, 2)}/${hex}.json`;
}
