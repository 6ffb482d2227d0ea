import { randomUUID } from "node:crypto";
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Blobs } from "./blob-store.ts";

export function folderBlobs(folder: string): Blobs {
  const root = resolve(folder);
  return {
    put: (key, bytes) => writeDurably(join(root, key), bytes),
    get: (key) => readFile(join(root, key)).catch(unlessMissing),
    async delete(key) {
      await rm(join(root, key), { force: true });
      await syncFolder(dirname(join(root, key))).catch(unlessMissing);
    },
    list: (under = "") => walk(root, under),
  };
}

/** A file survives a power cut only once its name, and the name of every new folder above it, has been flushed too. */
async function writeDurably(path: string, bytes: Uint8Array): Promise<void> {
  const folder = dirname(path);
  const firstCreated = await mkdir(folder, { recursive: true, mode: 0o700 });
  const draft = join(folder, `.${randomUUID()}`);
  try {
    await writeFile(draft, bytes, { mode: 0o600, flush: true });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  const top = firstCreated ? dirname(firstCreated) : folder;
  for (let each = folder; each !== top; each = dirname(each)) await syncFolder(each);
  await syncFolder(top);
}

async function syncFolder(path: string): Promise<void> {
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}

async function* walk(root: string, under: string): AsyncIterable<string> {
  const entries = await readdir(join(root, under), { withFileTypes: true }).catch(unlessMissing);
  for (const entry of entries ?? []) {
    if (entry.name.startsWith(".")) continue;
    if (entry.isDirectory()) yield* walk(root, join(under, entry.name));
    else yield join(under, entry.name);
  }
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}
