import { closeSync, constants, existsSync, fstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { HttpError } from "../../http/http-error.ts";
import { privateDirectory } from "../../local/home.ts";
import { formatVersion, readJsonFile } from "../../local/json-file.ts";
import { type PartBody, partBody, RECORD_LIMITS } from "../../protocol/parts.ts";

const MB = 1024 * 1024;
export const BODY_BOUNDS = { days: 30, bytes: 500 * MB, recordBytes: 100 * MB };
/** What each field keeps once its record has used up its share. */
const SPARING_CHARACTERS = 2_000;
const GAP = "\n[…]\n";
const SAFE_NAME = /^[\w-]+$/;

const storedBody = partBody.extend({ version: formatVersion(1) });

export type NewBody = Partial<PartBody> & { outputFile?: string };

/** The bodies of parts: a folder for each turn or task, and a file for each part. */
export class Bodies {
  readonly #folder: string;
  readonly #bounds: typeof BODY_BOUNDS;
  #grownBytes = 0;

  constructor(folder: string, bounds = BODY_BOUNDS) {
    this.#folder = folder;
    this.#bounds = bounds;
  }

  /** Saves the bodies of one record, each before it returns. It gives false for one that could not be saved. */
  writer(recordId: string): (partId: string, body: NewBody) => boolean {
    const sizes = new Map<string, number>();
    let bytes = 0;
    return (partId, body) => {
      try {
        const json = JSON.stringify({ version: 1, ...bounded(body, bytes > this.#bounds.recordBytes) });
        writeFileSync(join(privateDirectory(this.#folder, safe(recordId)), `${safe(partId)}.json`), json, {
          mode: 0o600,
        });
        const growth = Buffer.byteLength(json) - (sizes.get(partId) ?? 0);
        bytes += growth;
        this.#grownBytes += growth;
        sizes.set(partId, Buffer.byteLength(json));
        return true;
      } catch {
        return false;
      }
    };
  }

  has(recordId: string): boolean {
    return SAFE_NAME.test(recordId) && existsSync(join(this.#folder, recordId));
  }

  async read(recordId: string, partId: string, tail = Infinity): Promise<PartBody> {
    const path = join(this.#folder, safe(recordId), `${safe(partId)}.json`);
    const stored = await readJsonFile(path, storedBody).catch(() => undefined);
    if (!stored) throw gone();
    const { version: _, ...body } = stored;
    if (!body.output || body.output.length <= tail) return body;
    const end = body.output.slice(-tail);
    return { ...body, output: end.slice(end.trimEnd().indexOf("\n") + 1), truncated: true };
  }

  async pruneIfGrown(): Promise<void> {
    if (this.#grownBytes > this.#bounds.bytes / 10) await this.prune();
  }

  /** Removes the records that are too old, and then the oldest, until the rest fit. */
  async prune(): Promise<void> {
    this.#grownBytes = 0;
    const records = [];
    for (const name of await readdir(privateDirectory(this.#folder), { withFileTypes: true }))
      if (name.isDirectory()) records.push(await measure(join(this.#folder, name.name)));
    let bytes = 0;
    for (const record of records.sort((a, b) => b.at - a.at)) {
      bytes += record.bytes;
      if (bytes > this.#bounds.bytes || record.at < Date.now() - this.#bounds.days * 24 * 3_600_000)
        await rm(record.path, { recursive: true, force: true });
    }
  }
}

async function measure(path: string): Promise<{ path: string; at: number; bytes: number }> {
  const files = await Promise.all((await readdir(path)).map((name) => stat(join(path, name))));
  return { path, at: (await stat(path)).mtimeMs, bytes: files.reduce((sum, { size }) => sum + size, 0) };
}

function safe(id: string): string {
  if (!SAFE_NAME.test(id)) throw gone();
  return id;
}

function gone(): HttpError {
  return new HttpError(404, "details_gone", "These details are no longer kept on the machine that ran this.");
}

function bounded({ outputFile, ...given }: NewBody, sparing: boolean): PartBody {
  const most = sparing ? SPARING_CHARACTERS : RECORD_LIMITS.bodyCharacters;
  const body = { truncated: false, ...given, ...(outputFile && endsOf(outputFile, most)) };
  for (const field of ["input", "output", "patch", "text"] as const) {
    const text = body[field];
    if (!text || text.length <= most + GAP.length) continue;
    body[field] = text.slice(0, most / 2) + GAP + text.slice(-most / 2);
    body.truncated = true;
  }
  const imageBytes = ((body.image?.base64.length ?? 0) * 3) / 4;
  return imageBytes > (sparing ? 0 : RECORD_LIMITS.imageBytes) ? { ...body, image: undefined, truncated: true } : body;
}

/** Nothing if it cannot be read, which leaves the start that the runtime passed on. */
function endsOf(path: string, most: number): Partial<PartBody> {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const { size } = fstatSync(file);
    const piece = (from: number, length: number): string => {
      const bytes = Buffer.alloc(length);
      return bytes.toString("utf8", 0, readSync(file as number, bytes, 0, length, from));
    };
    if (size <= most) return { output: piece(0, size) };
    return { output: piece(0, most / 2) + GAP + piece(size - most / 2, most / 2), truncated: true };
  } catch {
    return { truncated: true };
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
