import { randomUUID } from "node:crypto";
import { rename, rm, writeFile } from "node:fs/promises";
import { canonicalJson } from "../envelope/canonical.ts";
import type { MirrorClient } from "../fetch/mirror-client.ts";

export interface ExportSelection {
  hash?: string;
  type?: string;
  author?: string;
}

export async function* exportLines(
  mirror: MirrorClient,
  { hash, ...query }: ExportSelection,
  onDamaged: (hash: string) => void,
): AsyncIterable<string> {
  if (hash) return yield `${canonicalJson(await mirror.document(hash))}\n`;
  for await (const { envelope } of mirror.everything({ ...query, verify: true }, onDamaged)) {
    yield `${canonicalJson(envelope)}\n`;
  }
}

/** An earlier export at `path` stays until the new one is whole. Gives the number of documents. */
export async function exportToFile(lines: AsyncIterable<string>, path: string): Promise<number> {
  let count = 0;
  async function* counted(): AsyncIterable<string> {
    for await (const line of lines) {
      count++;
      yield line;
    }
  }
  const draft = `${path}.${randomUUID()}.part`;
  try {
    await writeFile(draft, counted(), { mode: 0o600, flush: true });
    await rename(draft, path);
    return count;
  } finally {
    await rm(draft, { force: true });
  }
}
