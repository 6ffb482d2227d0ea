/** Whole files by key. A key is letters, digits, `.`, `_` and `-`, in parts joined by `/`, none starting with a dot. */
export interface Blobs {
  /** Resolves once the bytes are durable. A reader sees the old bytes or the new, never a mixture. */
  put(key: string, bytes: Uint8Array): Promise<void>;
  get(key: string): Promise<Buffer | undefined>;
  /** Deleting what is not there is no error. */
  delete(key: string): Promise<void>;
  /** Every key under this folder (`""` for all), in no promised order. */
  list(folder?: string): AsyncIterable<string>;
}
