import { openDocument } from "../documents/signing.ts";
import { clip } from "../documents/text.ts";
import type { Envelope } from "../envelope/envelope.ts";
import type { MirrorClient } from "../fetch/mirror-client.ts";
import { refuseSecrets } from "../scanner/scanner.ts";
import { SealError } from "../seal-error.ts";
import { readJsonValues } from "./json-values.ts";

export interface Fault {
  place: string;
  code: string;
  message: string;
}

export interface ImportResult {
  imported: number;
  alreadyHeld: number;
  /** Those that the mirror has a tombstone for, or withholds. */
  deleted: number;
  faults: Fault[];
}

/** So many of the largest documents still fit in one request. */
const BATCH_SIZE = 60;
const MAX_FAULTY_DOCUMENTS = 1_000;

export async function verifyDocuments(path: string): Promise<{ verified: number; faults: Fault[] }> {
  const faults: Fault[] = [];
  let verified = 0;
  for await (const _ of genuineDocuments(path, faults)) verified++;
  return { verified, faults };
}

/** Keeps the file's order. A document that is refused holds up no other. */
export async function importDocuments(mirror: MirrorClient, path: string): Promise<ImportResult> {
  const result: ImportResult = { imported: 0, alreadyHeld: 0, deleted: 0, faults: [] };
  const batch: { place: string; envelope: Envelope }[] = [];
  async function send(): Promise<void> {
    const sent = batch.splice(0);
    const receipts = await mirror.publishBatch(sent.map(({ envelope }) => envelope));
    for (const [at, { status, error }] of receipts.entries()) {
      const { code = "refused", message = `The mirror answered ${status}.` } = error ?? {};
      if (status === 201) result.imported++;
      else if (status === 200) result.alreadyHeld++;
      else if (status === 410) result.deleted++;
      else result.faults.push({ place: sent[at]?.place ?? path, code, message: clip(message, 500) });
    }
  }
  for await (const document of genuineDocuments(path, result.faults, refuseSecrets)) {
    if (batch.push(document) === BATCH_SIZE) await send();
  }
  if (batch.length > 0) await send();
  return result;
}

async function* genuineDocuments(
  path: string,
  faults: Fault[],
  alsoCheck?: (envelope: Envelope) => void,
): AsyncIterable<{ place: string; envelope: Envelope }> {
  let faulty = 0;
  for await (const { place, value } of readJsonValues(path)) {
    try {
      if (value === undefined) throw new SealError("invalid_json", "This line is not JSON.");
      const envelope = openDocument(value);
      alsoCheck?.(envelope);
      yield { place, envelope };
    } catch (error) {
      if (!(error instanceof SealError)) throw error;
      faults.push({ place, code: error.code, message: error.message });
      if (++faulty < MAX_FAULTY_DOCUMENTS) continue;
      const message = `Reading stopped here, after ${faulty.toLocaleString("en")} faults. Mend or remove them first.`;
      faults.push({ place, code: "too_many_faults", message });
      return;
    }
  }
}
