import PQueue from "p-queue";
import type { Blobs } from "../../storage/blobs.ts";

const AT_ONCE = 4;

/** Copies every blob, or those with these keys, and gives the keys copied. One deleted meanwhile is left out. */
export async function copyBlobs(
  from: Blobs,
  to: Blobs,
  keys: Iterable<string> | AsyncIterable<string> = from.list(),
): Promise<string[]> {
  const queue = new PQueue({ concurrency: AT_ONCE });
  const copied: string[] = [];
  const failures: unknown[] = [];
  async function copy(key: string): Promise<void> {
    const bytes = await from.get(key);
    if (bytes) await to.put(key, bytes).then(() => copied.push(key));
  }
  try {
    for await (const key of keys) {
      await queue.onSizeLessThan(AT_ONCE);
      if (failures.length > 0) break;
      queue.add(() => copy(key)).catch((error: unknown) => failures.push(error));
    }
  } finally {
    await queue.onIdle();
  }
  if (failures.length > 0) throw failures[0];
  return copied;
}
