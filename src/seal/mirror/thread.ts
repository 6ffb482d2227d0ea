import type { Envelope } from "../envelope/envelope.ts";
import { list, listAll } from "./listing.ts";
import type { Tables } from "./tables.ts";

const MAX_THREAD_DOCUMENTS = 200;

/** The conversation around a document: up its `replyTo` chain, then down through every reply, parents first. */
export async function threadAround(db: Tables, start: Envelope): Promise<{ items: Envelope[]; truncated: boolean }> {
  const line = [start];
  while (line[0]?.replyTo && line.length < MAX_THREAD_DOCUMENTS / 2) {
    const [parent] = (await list(db, { hashes: [line[0].replyTo], limit: 1 })).items;
    if (!parent) break;
    line.unshift(parent.envelope);
  }
  const thread = new Map(line.map((envelope) => [envelope.hash, envelope]));
  let parents = [...thread.keys()];
  while (parents.length > 0 && thread.size <= MAX_THREAD_DOCUMENTS) {
    const replies = await listAll(db, { replyTo: parents }, MAX_THREAD_DOCUMENTS + 1 - thread.size + line.length);
    parents = replies.map(({ hash }) => hash).filter((hash) => !thread.has(hash));
    for (const { hash, envelope } of replies) thread.set(hash, envelope);
  }
  const truncated = thread.size > MAX_THREAD_DOCUMENTS || line.length === MAX_THREAD_DOCUMENTS / 2;
  return { items: [...thread.values()].slice(0, MAX_THREAD_DOCUMENTS), truncated };
}
