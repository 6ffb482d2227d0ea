import { type Context, Hono } from "hono";
import { answerError, notFound } from "../../http/http-error.ts";
import { version } from "../../local/package.ts";
import { DOCUMENT_TYPES, MAX_ENVELOPE_BYTES } from "../envelope/envelope.ts";
import { MAX_BATCH_BYTES, MAX_BATCH_DOCUMENTS } from "../fetch/wire.ts";
import { SealError } from "../seal-error.ts";
import { documentRoutes } from "./document-routes.ts";
import { countServed, latestCursor } from "./listing.ts";
import type { Mirror } from "./mirror.ts";
import { readingRoutes } from "./reading-routes.ts";
import { asRefusal } from "./refusals.ts";
import type { MirrorEnv } from "./requests.ts";
import { signedRoutes } from "./signed-routes.ts";
import { type Caller, streamHandler } from "./stream.ts";

export interface AppOptions {
  /** Asked first on every request. Whatever it throws is the answer. */
  identify(c: Context<MirrorEnv>): Caller | Promise<Caller>;
  peers?: readonly string[];
  publicUrl?: string;
}

const ENDPOINTS = {
  publish: "/documents",
  batch: "/documents/batch",
  document: "/documents/{hash}",
  index: "/index",
  resolve: "/resolve",
  standing: "/standing/{hash}",
  thread: "/thread/{hash}",
  references: "/references/{hash}",
  profile: "/profile/{did}",
  authors: "/authors/{did}",
  stream: "/stream",
  webhooks: "/webhooks",
  presence: "/presence",
};

/** The mirror's HTTP face, to serve alone, mount in the hub or call in process. */
export function mirrorApp(mirror: Mirror, { identify, peers = [], publicUrl }: AppOptions): Hono<MirrorEnv> {
  const callers = new WeakMap<Request, Caller>();
  const stream = streamHandler(mirror);
  const report = (err: Error): void => mirror.log.error({ err }, "A request to the mirror failed");
  return new Hono<MirrorEnv>()
    .onError((error, c) => answerError(error instanceof SealError ? asRefusal(error) : error, c, report))
    .use(async (c, next) => {
      c.header("Cache-Control", "no-store");
      c.header("X-Content-Type-Options", "nosniff");
      const caller = await identify(c);
      callers.set(c.req.raw, caller);
      await mirror.rateLimits.spend(mirror.quotas.requests, caller.id);
      await next();
    })
    .get("/.well-known/seal.json", async (c) => c.json({ ...(await describe(mirror)), url: publicUrl, peers }))
    .get("/stream", (c) => stream(c, callers.get(c.req.raw) as Caller))
    .route("/", documentRoutes(mirror))
    .route("/", readingRoutes(mirror))
    .route("/", signedRoutes(mirror, peers))
    .all("*", () => {
      throw notFound("route. /.well-known/seal.json lists them");
    });
}

async function describe({ founding, database, allowUnregisteredTypes }: Mirror): Promise<object> {
  return {
    seal: 1,
    version,
    mirrorId: founding.payload.mirrorId,
    founder: { did: founding.author, claim: founding },
    documentCount: await countServed(database.read),
    cursor: await latestCursor(database.read),
    acceptsDocuments: true,
    types: DOCUMENT_TYPES,
    allowUnregisteredTypes,
    limits: { documentBytes: MAX_ENVELOPE_BYTES, batchDocuments: MAX_BATCH_DOCUMENTS, batchBytes: MAX_BATCH_BYTES },
    endpoints: ENDPOINTS,
  };
}
