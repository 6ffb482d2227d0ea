import type { OutgoingFile } from "../../client/outbox.ts";

/** WebKit can refuse a `File` or a `Blob` in IndexedDB, so a file is kept as its bytes. An older one is still a `Blob`. */
export type StoredFile = Omit<OutgoingFile, "bytes"> & { bytes: ArrayBuffer | Blob; type?: string };

export function toStored(files: OutgoingFile[]): Promise<StoredFile[]> {
  return Promise.all(
    files.map(async ({ bytes, ...file }) => ({ ...file, bytes: await bytes.arrayBuffer(), type: bytes.type })),
  );
}

export function fromStored(files: StoredFile[]): OutgoingFile[] {
  return files.map(({ bytes, type, ...file }) => ({
    ...file,
    bytes: bytes instanceof Blob ? bytes : new Blob([bytes], { type }),
  }));
}
