import type { OutgoingFile } from "../../client/outbox.ts";

/** WebKit can refuse a `File` or a `Blob` in IndexedDB, so a file is kept as its bytes. */
export type StoredFile = Omit<OutgoingFile, "bytes"> & { bytes: ArrayBuffer; type: string };

export function toStored(files: OutgoingFile[]): Promise<StoredFile[]> {
  return Promise.all(
    files.map(async ({ bytes, ...file }) => ({ ...file, bytes: await bytes.arrayBuffer(), type: bytes.type })),
  );
}

export function fromStored(files: StoredFile[]): OutgoingFile[] {
  return files.map(({ bytes, type, ...file }) => ({ ...file, bytes: new Blob([bytes], { type }) }));
}
