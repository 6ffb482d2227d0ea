import type { Envelope } from "../envelope/envelope.ts";
import { connectMirror, type MirrorTarget } from "../fetch/fetching.ts";
import type { MirrorClient } from "../fetch/mirror-client.ts";
import { SealError } from "../seal-error.ts";
import type { Store } from "./store.ts";

/** A mirror, seen as a store. */
export class RemoteStore implements Store {
  readonly location: string;
  readonly mirror: MirrorClient;

  constructor(mirror: MirrorTarget) {
    this.mirror = connectMirror(mirror);
    this.location = this.mirror.url;
  }

  async put(envelope: Envelope): Promise<void> {
    await this.mirror.publish(envelope);
  }

  get(hash: string): Promise<Envelope | undefined> {
    return this.mirror.document(hash).catch((error: unknown) => {
      if (error instanceof SealError && (error.status === 404 || error.status === 410)) return undefined;
      throw error;
    });
  }

  async has(hash: string): Promise<boolean> {
    return (await this.get(hash)) !== undefined;
  }

  async delete(): Promise<void> {
    throw new SealError("needs_tombstone", "A mirror deletes only on its author's signed word. Put a tombstone.");
  }

  async *list(): AsyncIterable<string> {
    for await (const { hash } of this.mirror.everything()) yield hash;
  }
}
