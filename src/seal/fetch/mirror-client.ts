import { z } from "zod";
import { readDocument } from "../documents/document.ts";
import { clip } from "../documents/text.ts";
import { type Envelope, HashSchema, signerOf, TimeSchema } from "../envelope/envelope.ts";
import type { Primitives } from "../envelope/sealing.ts";
import {
  type AuthorProfile,
  type Found,
  MAX_QUERY_LENGTH,
  ReputationSchema,
  type SearchOptions,
  type SearchResult,
  type Standing,
  StandingSchema,
} from "../resolver/results.ts";
import { refuseSecrets } from "../scanner/scanner.ts";
import { SealError } from "../seal-error.ts";
import { isThreadAround, matchesQuery, successionOf } from "./answers.ts";
import { type MirrorAddress, Transport } from "./transport.ts";
import {
  BatchReplySchema,
  CursorSchema,
  type Founding,
  HeartbeatSchema,
  type IndexItem,
  type IndexQuery,
  type Page,
} from "./wire.ts";

export interface MirrorInfo {
  version: string;
  documentCount: number;
  /** The end of the log. */
  cursor: string;
  acceptsDocuments: boolean;
  founding: Founding;
}

const envelopes = z.array(z.unknown()).max(1000);
const InfoReply = z.object({
  version: z.string().regex(/^[\w.+-]{1,40}$/),
  documentCount: z.int(),
  cursor: CursorSchema,
  acceptsDocuments: z.boolean(),
  founder: z.object({ did: z.string(), claim: z.unknown() }),
});
const Listed = z.object({
  hash: HashSchema,
  arrivedAt: TimeSchema,
  cursor: CursorSchema,
  unendorsed: z.boolean().optional(),
  envelope: z.unknown(),
  standing: StandingSchema.optional(),
});
const damaged = z.array(HashSchema).optional();
const PageReply = z.object({ items: z.array(Listed).max(1000), next: CursorSchema.nullable(), damaged });
const Hit = StandingSchema.extend({
  hash: HashSchema,
  score: z.number(),
  strength: z.number().optional(),
  envelope: z.unknown(),
  presence: z.unknown().optional(),
});
const ResolveReply = z.object({ results: z.array(Hit).max(1000), damaged });
const ThreadReply = z.object({ items: envelopes, truncated: z.boolean() });
const ProfileReply = ReputationSchema.extend({ history: envelopes, rotations: envelopes });

/**
 * Talks to a mirror and believes none of it. Every document returned has been verified and is one that was asked for;
 * otherwise the call throws `mirror_lied`. Scores, counts and omissions are beyond what signatures can check.
 */
export class MirrorClient {
  readonly transport: Transport;
  readonly #primitives: Primitives;

  constructor(address: MirrorAddress, primitives: Primitives) {
    this.transport = new Transport(address);
    this.#primitives = primitives;
  }

  get url(): string {
    return this.transport.url;
  }

  /** Scans for secrets even though the envelope is signed, since it is not yet out. Says whether it was new. */
  async publish(envelope: Envelope): Promise<boolean> {
    refuseSecrets(envelope);
    return (await this.transport.send("POST", "/documents", { body: envelope })).status === 201;
  }

  /** Up to 1,000 at once, each with an answer of its own. */
  async publishBatch(documents: Envelope[]): Promise<z.infer<typeof BatchReplySchema>["results"]> {
    for (const document of documents) refuseSecrets(document);
    const { results } = await this.transport.ask(BatchReplySchema, "POST", "/documents/batch", { body: { documents } });
    this.#require(results.length === documents.length, "it did not answer for every document");
    return results;
  }

  async delete(tombstone: Envelope): Promise<void> {
    refuseSecrets(tombstone);
    await this.transport.send("DELETE", pathTo("documents", String(tombstone.payload.target)), { body: tombstone });
  }

  async document(hash: string): Promise<Envelope> {
    return this.#verified((await this.transport.send("GET", pathTo("documents", hash))).json, hash);
  }

  standing(hash: string): Promise<Standing> {
    return this.transport.ask(StandingSchema, "GET", pathTo("standing", hash));
  }

  async index(query: IndexQuery = {}, signal?: AbortSignal): Promise<Page> {
    const page = await this.transport.ask(PageReply, "GET", "/index", { query, signal });
    const items = page.items.map((item): IndexItem => {
      const envelope = this.#verified(item.envelope, item.hash);
      this.#require(matchesQuery(envelope, query, this.#primitives), "it listed a document that was not asked for");
      return { ...item, type: envelope.type, author: envelope.author, createdAt: envelope.createdAt, envelope };
    });
    return { ...page, items };
  }

  async *pages(query: IndexQuery = {}, onDamaged?: (hash: string) => void): AsyncIterable<IndexItem[]> {
    let { after } = query;
    do {
      const { items, next, damaged = [] } = await this.index({ limit: 500, ...query, after });
      for (const hash of damaged) onDamaged?.(hash);
      this.#require(next === null || next !== after, "its list never ends");
      if (items.length > 0) yield items;
      after = next ?? undefined;
    } while (after);
  }

  async *everything(query: IndexQuery = {}, onDamaged?: (hash: string) => void): AsyncIterable<IndexItem> {
    for await (const items of this.pages(query, onDamaged)) yield* items;
  }

  async resolve(query: string, options?: SearchOptions): Promise<SearchResult[]> {
    return (await this.search(query, options)).results;
  }

  /** As `resolve`, and names the matches that are damaged. Only the start of a very long query is used. */
  async search(query: string, { type, limit = 10, repository, prefix }: SearchOptions = {}): Promise<Found> {
    const q = clip(query.trim(), MAX_QUERY_LENGTH);
    const reply = await this.transport.ask(ResolveReply, "GET", "/resolve", {
      query: { q, type, limit, repository, prefix },
    });
    const results = reply.results.slice(0, limit).map((hit) => {
      const envelope = this.#verified(hit.envelope, hit.hash);
      this.#require(!type || envelope.type === type, "it found a document of another type");
      return {
        ...hit,
        envelope,
        presence: hit.presence ? this.#heartbeat(hit.presence, signerOf(envelope)) : undefined,
      };
    });
    return { ...reply, results };
  }

  /** Parents come before their replies. */
  async thread(hash: string): Promise<{ items: Envelope[]; truncated: boolean }> {
    const reply = await this.transport.ask(ThreadReply, "GET", pathTo("thread", hash));
    const items = reply.items.map((item) => this.#verified(item));
    this.#require(isThreadAround(hash, items), "its documents do not make that thread");
    return { items, truncated: reply.truncated };
  }

  /** `signers` are the keys that the caller knows `did` to stand for. The chain is rebuilt from signed rotations. */
  async profile(did: string, signers: string[] = [did]): Promise<AuthorProfile> {
    const reply = await this.transport.ask(ProfileReply, "GET", `/profile/${encodeURIComponent(did)}`);
    const [history = [], rotations = []] = [reply.history, reply.rotations].map((all) =>
      all.map((each) => this.#verified(each)),
    );
    const succession = successionOf(rotations);
    const keys = [...new Set(signers.flatMap((key) => succession.chain(key)))];
    const isTheirs = reply.did === did && history.every((envelope) => keys.includes(signerOf(envelope)));
    this.#require(isTheirs, "it credited this author with another's work");
    return { ...reply, keys, history, rotations };
  }

  async presence(key: string): Promise<Envelope> {
    return this.#heartbeat((await this.transport.send("GET", `/presence/${encodeURIComponent(key)}`)).json, key);
  }

  async info(): Promise<MirrorInfo> {
    const { founder, ...info } = await this.transport.ask(InfoReply, "GET", "/.well-known/seal.json");
    const claim = this.#verified(founder.claim);
    const founds = claim.type === "claim" && z.uuid().safeParse(claim.payload.mirrorId).success;
    this.#require(founds && signerOf(claim) === founder.did, "its founder did not sign its founding claim");
    return { ...info, founding: claim as Founding };
  }

  #heartbeat(value: unknown, key: string): Envelope {
    const heartbeat = this.#verified(value);
    this.#require(
      HeartbeatSchema.safeParse(heartbeat).success && signerOf(heartbeat) === key,
      "a heartbeat is another's",
    );
    return heartbeat;
  }

  #verified(value: unknown, hash?: string): Envelope {
    let envelope: Envelope;
    try {
      envelope = readDocument(value, this.#primitives);
    } catch (cause) {
      if (!(cause instanceof SealError) || cause.code === "from_the_future") throw cause;
      // The cause's message can quote the forged document, so only its code is passed on.
      throw this.transport.lied(`it served a document that is not genuine (${cause.code})`, cause);
    }
    this.#require(hash === undefined || envelope.hash === hash, `it served another document in place of ${hash}`);
    return envelope;
  }

  #require(condition: boolean, otherwise: string): void {
    if (!condition) throw this.transport.lied(otherwise);
  }
}

function pathTo(route: string, hash: string): string {
  if (!HashSchema.safeParse(hash).success)
    throw new SealError("invalid_hash", "Use sha256: and 64 lower-case hex digits.");
  return `/${route}/${hash}`;
}
