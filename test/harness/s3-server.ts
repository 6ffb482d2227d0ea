import { randomUUID } from "node:crypto";
import { AwsClient } from "aws4fetch";
import { expect } from "vitest";
import { createMachine, watch } from "./machine.ts";
import { optionalProgram } from "./programs.ts";
import { freePort } from "./scratch.ts";

export const minio = optionalProgram("minio");

/** A throwaway MinIO on loopback with one empty bucket. `url` and `env` are what `openBlobs` takes. */
export async function startS3() {
  const credentials = { accessKeyId: "canon-test", secretAccessKey: randomUUID() };
  const address = `127.0.0.1:${await freePort()}`;
  const machine = createMachine({
    MINIO_ROOT_USER: credentials.accessKeyId,
    MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
    MINIO_BROWSER: "off",
    MINIO_UPDATE: "off",
  });
  watch(machine.spawn(minio, ["server", "--quiet", "--address", address, "data"], { killSignal: "SIGKILL" }));
  const endpoint = `http://${address}`;
  const client = new AwsClient({ ...credentials, service: "s3", region: "us-east-1" });
  const createBucket = async () => (await client.fetch(`${endpoint}/canon`, { method: "PUT" })).status;
  await expect.poll(createBucket, { timeout: 60_000 }).toBe(200);
  return {
    url: `s3://canon/files?endpoint=${endpoint}`,
    env: { AWS_ACCESS_KEY_ID: credentials.accessKeyId, AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey },
    options: { endpoint, bucket: "canon", region: "us-east-1", ...credentials },
  };
}
