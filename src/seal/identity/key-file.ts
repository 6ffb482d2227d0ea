import { chmod, stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { z } from "zod";
import { withFileLock } from "../../local/file-lock.ts";
import { formatVersion, readJsonFile } from "../../local/json-file.ts";
import { openBlobs } from "../../storage/blobs.ts";
import type { KeyRotationPayload } from "../documents/payloads.ts";
import { type Envelope, EnvelopeSchema } from "../envelope/envelope.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { generateKeypair, keypairFromSeed } from "./keypair.ts";
import { signRotation } from "./rotation.ts";

export interface Identity {
  current: Keypair;
  /** Oldest first. They are kept because only the key that signed a document can erase it. */
  retired: Keypair[];
  rotations: Envelope[];
}

/** The prefix lets the scanner know a key when someone pastes one. */
const KEY_PREFIX = "canon_key_";

const StoredKey = z
  .string()
  .regex(/^canon_key_[\w-]{43}$/, "This is not a Seal key.")
  .transform((text) => keypairFromSeed(Buffer.from(text.slice(KEY_PREFIX.length), "base64url")));

const KeyFile = z.object({
  version: formatVersion(1),
  current: StoredKey,
  retired: z.array(StoredKey),
  rotations: z.array(EnvelopeSchema),
});

/** Reads the identity in this file, creating it first if there is none. */
export async function loadIdentity(path: string): Promise<Identity> {
  return (await read(path)) ?? withFileLock(path, () => readOrCreate(path));
}

/** One durable write holds the new key and the signed rotation, so a crash leaves either both or neither. */
export function rotateIdentity(path: string, reason: KeyRotationPayload["reason"]): Promise<Identity> {
  return withFileLock(path, async () => {
    const { current, retired, rotations } = await readOrCreate(path);
    const next = generateKeypair();
    const rotation = signRotation(current, next, reason);
    return save(path, { current: next, retired: [...retired, current], rotations: [...rotations, rotation] });
  });
}

export function keysOf({ current, retired }: Identity): Keypair[] {
  return [current, ...retired.toReversed()];
}

async function readOrCreate(path: string): Promise<Identity> {
  return (await read(path)) ?? save(path, { current: generateKeypair(), retired: [], rotations: [] });
}

async function read(path: string): Promise<Identity | undefined> {
  const identity = await readJsonFile(path, KeyFile);
  if (identity && (await stat(path)).mode & 0o077) await chmod(path, 0o600);
  return identity;
}

async function save(path: string, identity: Identity): Promise<Identity> {
  const spell = ({ privateKey }: Keypair): string => KEY_PREFIX + Buffer.from(privateKey).toString("base64url");
  const { current, retired, rotations } = identity;
  const text = JSON.stringify({ version: 1, current: spell(current), retired: retired.map(spell), rotations }, null, 2);
  // Unlike a plain atomic write, this also flushes the folder: a power cut must not bring back a key already retired.
  await openBlobs(dirname(path)).put(basename(path), Buffer.from(`${text}\n`));
  return identity;
}
