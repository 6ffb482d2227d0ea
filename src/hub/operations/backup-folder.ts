import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { formatVersion, readJsonFile, writeJsonFile } from "../../local/json-file.ts";
import { version } from "../../local/package.ts";
import type { Place } from "./place.ts";

const MANIFEST = "backup.json";

const manifestFile = z.object({
  version: formatVersion(1),
  canonVersion: z.string(),
  takenAt: z.iso.datetime(),
  /** SHA-256 of `hub.db`. */
  database: z.string(),
  /** SHA-256 of each file under `blobs/`. */
  blobs: z.record(z.string().regex(/^[\w-][\w.-]*(\/[\w-][\w.-]*)*$/), z.string()),
});
export type Manifest = z.infer<typeof manifestFile>;

/** A backup is a SQLite hub, whichever database it came from. */
export function placeIn(folder: string): Place {
  return { databaseUrl: join(folder, "hub.db"), blobUrl: join(folder, "blobs") };
}

/** The last step of a backup, so a folder with a manifest is whole. */
export async function writeManifest(folder: string, takenAt: string, blobKeys: string[]): Promise<void> {
  const { databaseUrl, blobUrl } = placeIn(folder);
  const blobs: Manifest["blobs"] = {};
  for (const key of blobKeys.toSorted()) blobs[key] = await digestOf(join(blobUrl, key));
  const manifest: Manifest = {
    version: 1,
    canonVersion: version,
    takenAt,
    database: await digestOf(databaseUrl),
    blobs,
  };
  await writeJsonFile(join(folder, MANIFEST), manifest);
}

/** Reads the manifest, and holds every file to it. */
export async function verifiedManifest(folder: string): Promise<Manifest> {
  const path = join(folder, MANIFEST);
  const manifest = existsSync(path) && (await readJsonFile(path, manifestFile));
  if (!manifest) throw new Error(`${folder} has no ${MANIFEST}, so it is not a backup, or one that did not finish.`);
  const { databaseUrl, blobUrl } = placeIn(folder);
  await verify(databaseUrl, manifest.database);
  for (const [key, digest] of Object.entries(manifest.blobs)) await verify(join(blobUrl, key), digest);
  return manifest;
}

async function verify(path: string, expected: string): Promise<void> {
  const problem = await digestOf(path).then(
    (digest) => (digest === expected ? undefined : "has changed since it was written"),
    ({ code }: NodeJS.ErrnoException) => (code === "ENOENT" ? "is missing" : `cannot be read (${code})`),
  );
  if (problem) throw new Error(`The backup is damaged: ${path} ${problem}. Nothing was restored.`);
}

async function digestOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}
