import { createReadStream } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { MAX_NESTING, MIB, measureJson, readUpTo } from "./input-limits.ts";

/** Reads and validates a JSON file. A missing or empty file is `undefined`; a broken one is an error that names it. */
export async function readJsonFile<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await textOf(readFile(path));
  return text ? validated(parseJson(text, path), schema, path) : undefined;
}

/** The same for a file that people edit or bring, which has limits. What Canon alone writes opens at any size. */
export async function readSettingsFile<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await textOf(readUpTo(MIB, createReadStream(path), path));
  if (measureJson(text).depth > MAX_NESTING) throw new Error(`${path} is nested deeper than ${MAX_NESTING} levels.`);
  return text ? validated(parseJson(text, path), schema, path) : undefined;
}

/** Replaces a file whole and durably, readable by its owner alone. */
export async function writeJsonFile(path: string, value: unknown, mode = 0o600): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, `${JSON.stringify(value, null, 2)}\n`, { mode });
}

/** The `version` field of a stored format. */
export function formatVersion<const N extends number>(current: N): z.ZodLiteral<N> {
  return z.literal(current, `This Canon reads version ${current} of this file. If a newer one wrote it, update Canon.`);
}

async function textOf(reading: Promise<Buffer>): Promise<string> {
  const bytes = await reading.catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
    return undefined;
  });
  return new TextDecoder().decode(bytes).trim();
}

function validated<T>(value: unknown, schema: z.ZodType<T>, path: string): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Error(`${path} is not valid:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

function parseJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    // V8's own message quotes the text around the fault, which may be a secret.
    const position = /position (\d+)/.exec(String(cause))?.[1];
    const where = position ? ` (line ${text.slice(0, Number(position)).split("\n").length})` : "";
    const usual = "JSON takes no comments, trailing commas or code fences.";
    throw new Error(`${path} is not valid JSON${where}. Mend it or move it away. ${usual}`);
  }
}
