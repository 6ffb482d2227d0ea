import { z } from "zod";
import type { Log } from "../../local/log.ts";
import type { Envelope } from "../envelope/envelope.ts";
import { Transport } from "../fetch/transport.ts";
import { BatchReplySchema, CursorSchema } from "../fetch/wire.ts";
import { changesAfter, latestRevision } from "./changes.ts";
import type { Follower } from "./followers.ts";
import type { Receipt } from "./intake.ts";
import { storedDocument } from "./stored-document.ts";
import type { MirrorDatabase } from "./tables.ts";

export interface FederationContext {
  database: MirrorDatabase;
  log: Log;
  repairMs: number;
  replicate(values: unknown[]): Promise<Receipt[]>;
}

/** Envelopes are left unread here: the intake verifies each, and one bad one must not stop the rest. */
const PeerPage = z.object({ items: z.array(z.object({ cursor: CursorSchema, envelope: z.unknown() })).max(1000) });

const QUOTA_REST_MS = 60_000;

/** Two followers for each peer: one forwards what arrives here, and one fetches what arrived there. */
export async function peerFollowers(context: FederationContext, peers: readonly string[]): Promise<Follower[]> {
  const followers = peers.flatMap((url) => [forwarding(context, url), repairing(context, url)]);
  if (followers.length === 0) return [];
  await context.database.write(({ db }) =>
    db
      .insertInto("seal_followers")
      .values(followers.map(({ id }) => ({ id, cursor: "0", failures: 0, due_at: 0 })))
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ due_at: 0, failures: 0 }))
      .execute(),
  );
  return followers;
}

/** Heartbeats are not in the log. One that is lost is replaced by the next. */
export async function forwardPresence(peers: readonly string[], heartbeat: Envelope): Promise<void> {
  await Promise.allSettled(peers.map((url) => new Transport({ url }).send("PUT", "/presence", { body: heartbeat })));
}

function forwarding({ database: { read }, log }: FederationContext, url: string): Follower {
  const peer = new Transport({ url });
  return {
    id: `forward ${url}`,
    isBehind: async (cursor) => Number(cursor) < (await latestRevision(read)),
    async step(cursor, signal) {
      const changes = await changesAfter(read, Number(cursor));
      const served = changes.filter((change) => change.served && storedDocument(change));
      const body = { documents: served.map((change) => JSON.parse(change.body ?? "null")) };
      const { results } = await peer.ask(BatchReplySchema, "POST", "/documents/batch", { body, signal });
      const postponed = served.find((_, at) => results[at]?.status === 429 || isEarly(results[at]?.error));
      if (postponed) return { cursor: String(postponed.revision - 1), restMs: QUOTA_REST_MS };
      return { cursor: String(changes.at(-1)?.revision ?? cursor) };
    },
    onFailure: (err, failures) => log.warn({ err, failures }, `Could not forward to ${url}`),
  };
}

function repairing({ replicate, repairMs, log }: FederationContext, url: string): Follower {
  const peer = new Transport({ url });
  return {
    id: `repair ${url}`,
    isBehind: async () => true,
    async step(after, signal) {
      const { items } = await peer.ask(PeerPage, "GET", "/index", { query: { after, limit: 500 }, signal });
      const receipts = await replicate(items.map(({ envelope }) => envelope));
      const early = receipts.findIndex(({ refusal }) => isEarly(refusal));
      const forged = receipts.filter(({ status, refusal }) => status === 400 && !isEarly(refusal)).length;
      if (forged > 0) log.warn(`${url} served ${forged} documents that fail verification`);
      const cursor = (early < 0 ? items : items.slice(0, early)).at(-1)?.cursor ?? after;
      return { cursor, restMs: cursor === after || forged === items.length ? repairMs : 0 };
    },
    onFailure: (err, failures) => log.warn({ err, failures }, `Could not repair from ${url}`),
  };
}

/** The other clock is ahead. The document will be good in a while, so the cursor must not pass it. */
function isEarly(refusal: { code: string } | undefined): boolean {
  return refusal?.code === "from_the_future";
}
