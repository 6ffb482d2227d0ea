import { AwsClient } from "aws4fetch";
import type { Blobs } from "./blob-store.ts";

export interface BucketOptions {
  /** The service's address, without the bucket. */
  endpoint: string;
  bucket: string;
  prefix?: string;
  region?: string;
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

const TIMEOUT_MS = 60_000;

export function parseBucketUrl(text: string, env: NodeJS.ProcessEnv): BucketOptions {
  const url = new URL(text);
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!accessKeyId || !secretAccessKey)
    throw new Error("An S3 bucket needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
  const region = url.searchParams.get("region") || env.AWS_REGION || "us-east-1";
  return {
    endpoint: url.searchParams.get("endpoint") || env.AWS_ENDPOINT_URL || `https://s3.${region}.amazonaws.com`,
    bucket: url.hostname,
    prefix: url.pathname,
    region,
    accessKeyId,
    secretAccessKey,
    sessionToken: env.AWS_SESSION_TOKEN || undefined,
  };
}

export function bucketBlobs({ endpoint, bucket, prefix = "", region = "auto", ...credentials }: BucketOptions): Blobs {
  const client = new AwsClient({ ...credentials, region, service: "s3", retries: 4 });
  const base = `${endpoint.replace(/\/$/, "")}/${bucket}`;
  const root = prefix
    .split("/")
    .filter(Boolean)
    .map((part) => `${part}/`)
    .join("");

  /** Gives the reply's body, or `undefined` when the bucket has no such key. */
  async function send(method: string, path: string, body?: Uint8Array): Promise<Buffer | undefined> {
    const response = await client
      .fetch(base + path, { method, body, signal: AbortSignal.timeout(TIMEOUT_MS) })
      .catch((cause: unknown) => {
        throw new Error(`Cannot reach the S3 service at ${endpoint}. Check its address.`, { cause });
      });
    const bytes = Buffer.from(await response.arrayBuffer());
    if (response.ok) return bytes;
    const [code = "no reason given"] = elements("Code", bytes);
    if (code === "NoSuchKey") return undefined;
    throw new Error(`The bucket ${bucket} answered ${response.status} (${code}). Check its name and credentials.`);
  }

  return {
    put: async (key, bytes) => void (await send("PUT", `/${root}${key}`, bytes)),
    get: (key) => send("GET", `/${root}${key}`),
    delete: async (key) => void (await send("DELETE", `/${root}${key}`)),
    async *list(folder) {
      const query = new URLSearchParams({ "list-type": "2", prefix: folder ? `${root}${folder}/` : root });
      for (;;) {
        const page = (await send("GET", `?${query}`)) ?? Buffer.of();
        for (const key of elements("Key", page)) yield key.slice(root.length);
        const [token] = elements("NextContinuationToken", page);
        if (!token) return;
        query.set("continuation-token", token);
      }
    },
  };
}

/** Our keys, S3's error codes and its tokens hold nothing that XML escapes. */
function elements(name: string, xml: Buffer): string[] {
  return xml.toString().match(new RegExp(`(?<=<${name}>)[^<]*`, "g")) ?? [];
}
