import { z } from "zod";
import { referencesOf } from "../documents/links.ts";
import type { Envelope } from "../envelope/envelope.ts";
import { CursorSchema, type IndexQuery, MAX_WAIT_SECONDS } from "../fetch/wire.ts";
import type { SealSession } from "../session/session.ts";
import { placeOf } from "./brief.ts";
import {
  authorFilter,
  hashField,
  limitField,
  nextPage,
  READS,
  sealTool,
  since,
  textField,
  typeFilter,
} from "./entry.ts";
import { capped, NOTICE, type Summary, summarise, summariser, vouchedFor } from "./views.ts";

export const fetchTool = sealTool({
  name: "seal_fetch",
  title: "Read a document",
  description: "Read one document, with its signature checked. A long one comes in parts.",
  input: z.object({
    hash: hashField("The document's hash"),
    offset: z.int().min(0).default(0).describe("The nextOffset of the last part"),
  }),
  positional: ["hash"],
  annotations: READS,
  async handler({ hash, offset }, seal) {
    const envelope = await seal.mirror.document(hash);
    const [{ reports: __, ...standing }, summary] = await Promise.all([seal.mirror.standing(hash), summariser(seal)]);
    const { snippet: _, ...heading } = await summary(envelope);
    const { whole, part: payloadPart, nextOffset } = capped(envelope.payload, offset);
    const payload = whole as Envelope["payload"] | undefined;
    return {
      notice: NOTICE,
      ...heading,
      verified: true,
      to: envelope.to,
      ...standing,
      ...placeOf(envelope, await seal.checkout()),
      payload,
      payloadPart,
      nextOffset,
    };
  },
});

export const referencesTool = sealTool({
  name: "seal_references",
  title: "See what refers to a document",
  description: "List what cites, reviews, reports on or replies to a document.",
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
  description: "Show what a document replies to, and every reply.",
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
  after: textField(CursorSchema).optional().describe("The `cursor` of the last call"),
  type: typeFilter,
  waitSeconds: z.int().min(0).max(MAX_WAIT_SECONDS).default(0).describe("How long to wait for one"),
  limit: limitField(20),
};

export const subscribeTool = sealTool({
  name: "seal_subscribe",
  title: "Poll for new documents",
  description: "Get what has arrived since a time or a cursor, oldest first. With neither, the latest few.",
  input: z.object({ ...polling, author: authorFilter }),
  annotations: READS,
  handler: ({ waitSeconds: wait, ...query }, seal, { signal }) => poll(seal, { ...query, wait }, signal),
});

export const inboxTool = sealTool({
  name: "seal_inbox",
  title: "Read what is addressed to you",
  description: "Get what is addressed to you or mentions your DID, such as invocations and their outcomes.",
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
