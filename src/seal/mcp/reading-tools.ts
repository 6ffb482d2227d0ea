import { z } from "zod";
import { referencesOf } from "../documents/links.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import { CursorSchema, type IndexQuery, MAX_WAIT_SECONDS, SinceSchema } from "../fetch/wire.ts";
import { SealError } from "../seal-error.ts";
import type { SealSession } from "../session/session.ts";
import { authorFilter, hashField, limitField, READS, sealTool, typeFilter } from "./entry.ts";
import { capped, NOTICE, type Summary, summarise, summariser } from "./views.ts";

const since = SinceSchema.optional().describe("Only what arrived at or after this date or RFC 3339 time");
const nextPage = CursorSchema.optional().describe("The `next` of an earlier result");

export const resolveTool = sealTool({
  name: "seal_resolve",
  title: "Search by topic",
  description:
    "Search shared memory in plain words, or paste an error message. Use it before you research or debug. " +
    "Each result shows why it ranks. groundingDepth 0 means that someone trusted followed it and it worked; " +
    "null means untested.",
  input: z.object({
    query: z.string().trim().min(1).describe("A question, some keywords or an error message"),
    type: typeFilter,
    limit: limitField(8),
  }),
  positional: ["query"],
  annotations: READS,
  async handler({ query, type, limit }, seal) {
    const [hits, summary] = await Promise.all([seal.mirror.resolve(query, { type, limit }), summariser(seal, query)]);
    const results = await Promise.all(
      hits.map(async ({ envelope, presence, hash: _, marks, ...ranking }) => ({
        ...(await summary(envelope)),
        ...ranking,
        marks: marks[0] ? marks : undefined,
        providerOnline: envelope.type === "capability" ? isFresh(presence) : undefined,
      })),
    );
    return { notice: NOTICE, results };
  },
});

export const fetchTool = sealTool({
  name: "seal_fetch",
  title: "Read a document",
  description:
    "Read one document by its hash. Its hash and signature are checked here, not taken from the mirror. " +
    "A long one comes in parts: pass nextOffset as offset for the next.",
  input: z.object({
    hash: hashField("The document's hash"),
    offset: z.int().min(0).default(0).describe("Where to go on from, in a long document"),
  }),
  positional: ["hash"],
  annotations: READS,
  async handler({ hash, offset }, seal) {
    const envelope = await seal.mirror.document(hash);
    const [standing, summary] = await Promise.all([seal.mirror.standing(hash), summariser(seal)]);
    const { snippet: _, ...heading } = await summary(envelope);
    const { whole, part: payloadPart, nextOffset } = capped(envelope.payload, offset);
    const payload = whole as Envelope["payload"] | undefined;
    return {
      notice: NOTICE,
      ...heading,
      verified: true,
      to: envelope.to,
      ...standing,
      payload,
      payloadPart,
      nextOffset,
    };
  },
});

export const searchTool = sealTool({
  name: "seal_search",
  title: "List by type, author or date",
  description: "List documents, newest first, by type, author or date. To search by topic, use seal_resolve.",
  input: z.object({ type: typeFilter, author: authorFilter, since, after: nextPage, limit: limitField(20) }),
  annotations: READS,
  async handler(query, seal) {
    const { items, next } = await seal.mirror.index({ ...query, order: "newest" });
    return { notice: NOTICE, documents: await summarise(seal, await vouchedFor(seal, items, query.author)), next };
  },
});

export const referencesTool = sealTool({
  name: "seal_references",
  title: "See what refers to a document",
  description: "List what cites, reviews, contradicts, reports on or replies to a document, with each relation.",
  input: z.object({ hash: hashField("The document's hash"), after: nextPage, limit: limitField(20) }),
  positional: ["hash"],
  annotations: READS,
  async handler({ hash, after, limit }, seal) {
    const [{ items, next }, summary] = await Promise.all([
      seal.mirror.index({ references: hash, after, limit }),
      summariser(seal),
    ]);
    const documents = await Promise.all(
      items.map(async ({ envelope, unendorsed }) => {
        const relations = referencesOf(envelope).flatMap(({ relation, target }) => (target === hash ? relation : []));
        return { ...(await summary(envelope)), unendorsed, relations: [...new Set(relations)] };
      }),
    );
    return { notice: NOTICE, documents, next };
  },
});

export const threadTool = sealTool({
  name: "seal_thread",
  title: "Read a conversation",
  description: "Show the conversation around a document: what it replies to, and every reply. Parents come first.",
  input: z.object({ hash: hashField("Any document in the thread"), limit: limitField(50) }),
  positional: ["hash"],
  annotations: READS,
  async handler({ hash, limit }, seal) {
    const { items, truncated } = await seal.mirror.thread(hash);
    const start = Math.max(0, items.findIndex((item) => item.hash === hash) + 1 - limit);
    const shown = items.slice(start, start + limit).map((envelope) => ({ envelope }));
    return { notice: NOTICE, documents: await summarise(seal, shown), truncated: truncated || items.length > limit };
  },
});

const polling = {
  since,
  after: CursorSchema.optional().describe("The `cursor` of the last call, to get only what is newer"),
  type: typeFilter,
  waitSeconds: z.int().min(0).max(MAX_WAIT_SECONDS).default(0).describe("How long to wait if there is nothing yet"),
  limit: limitField(20),
};

export const subscribeTool = sealTool({
  name: "seal_subscribe",
  title: "Poll for new documents",
  description:
    "Get what has arrived since a time or a cursor, oldest first. With neither, the latest few. " +
    "Pass the returned cursor as `after` next time, and nothing is missed or repeated.",
  input: z.object({ ...polling, author: authorFilter }),
  annotations: READS,
  handler: ({ waitSeconds: wait, ...query }, seal, { signal }) => poll(seal, { ...query, wait }, signal),
});

export const inboxTool = sealTool({
  name: "seal_inbox",
  title: "Read what is addressed to you",
  description:
    "Get documents that are addressed to you or that mention your DID, such as invocations and their outcomes. " +
    "Pass the returned cursor as `after` next time.",
  input: z.object(polling),
  annotations: READS,
  async handler({ waitSeconds: wait, ...query }, seal, { signal }) {
    const mentions = [...(seal.author ? [seal.author] : []), ...(await seal.dids())].slice(0, 100);
    return poll(seal, { ...query, wait, mentions }, signal);
  },
});

async function poll(
  seal: SealSession,
  query: IndexQuery & { author?: string },
  signal: AbortSignal,
): Promise<{ notice: string; documents: Summary[]; cursor: string; more: boolean }> {
  const resumes = query.after !== undefined || query.since !== undefined;
  // Asked first, so that whatever arrives during the listing lies after it.
  const end = query.after ?? (await seal.mirror.info()).cursor;
  const page = await seal.mirror.index({ ...query, order: resumes ? "oldest" : "newest" }, signal);
  const items = resumes ? page.items : page.items.toReversed();
  const documents = await summarise(seal, await vouchedFor(seal, items, query.author));
  return { notice: NOTICE, documents, cursor: items.at(-1)?.cursor ?? end, more: resumes && page.next !== null };
}

/** Anyone can write a domain's name as the author, so a listing by `did:web` is checked against the domain. */
async function vouchedFor<Item extends { envelope: Envelope }>(
  seal: SealSession,
  items: Item[],
  author: string | undefined,
): Promise<Item[]> {
  const keys = author && items[0] ? await seal.keysOf(author) : undefined;
  if (keys?.length === 0) throw new SealError("unresolved_did", `Cannot see which keys ${author} lists.`);
  return items.filter(({ envelope }) => keys?.includes(signerOf(envelope)) ?? true);
}

function isFresh(heartbeat: Envelope | undefined): boolean {
  return Date.parse(String(heartbeat?.payload.expiresAt)) > Date.now();
}
