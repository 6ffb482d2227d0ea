import { type Context, Hono } from "hono";
import { z } from "zod";
import { RepositorySchema } from "../documents/lesson.ts";
import { DidSchema, HashSchema, TypeNameSchema } from "../envelope/envelope.ts";
import { MAX_QUERY_LENGTH, MAX_RESULTS } from "../resolver/results.ts";
import { knownAs } from "./arrival-log.ts";
import { requireBody } from "./document-routes.ts";
import { list } from "./listing.ts";
import type { Mirror } from "./mirror.ts";
import { unavailable } from "./refusals.ts";
import { type MirrorEnv, parsed, queryOf, selectionOf } from "./requests.ts";
import { profileOf, search, standingOf, withStandings } from "./search.ts";
import { threadAround } from "./thread.ts";

const ResolveQuery = z.object({
  q: z.string("Say what to look for.").max(MAX_QUERY_LENGTH, `Use at most ${MAX_QUERY_LENGTH} characters.`),
  type: TypeNameSchema.optional(),
  limit: z.coerce.number().int().min(1).max(MAX_RESULTS).optional(),
  repository: RepositorySchema.optional(),
  prefix: z.stringbool().optional(),
});

export function readingRoutes(mirror: Mirror): Hono<MirrorEnv> {
  const { read } = mirror.database;
  const hashIn = (c: Context): string => parsed(HashSchema, c.req.param("hash"));
  // A did:web's port is written %3A, which must survive however the caller encoded the rest.
  const didIn = (c: Context): string =>
    parsed(DidSchema, c.req.param("did")?.replace(/^(did:web:[^:]+):(?=\d+(?::|$))/, "$1%3A"));

  async function listing(c: Context, fixed: Record<string, string> = {}): Promise<Response> {
    const { wait, standing, ...selection } = await selectionOf(mirror, { ...queryOf(c), ...fixed });
    const look = () => list(read, selection).then((page) => (standing ? withStandings(mirror, page) : page));
    if (wait === 0) return c.json(await look());
    return c.json(await mirror.arrivals.waitFor(look, ({ items }) => items.length > 0, wait * 1000, c.req.raw.signal));
  }

  return new Hono<MirrorEnv>()
    .get("/index", (c) => listing(c))
    .get("/references/:hash", (c) => listing(c, { references: hashIn(c) }))
    .get("/authors/:did", (c) => listing(c, { author: didIn(c) }))
    .get("/resolve", async (c) => {
      const { q, ...options } = parsed(ResolveQuery, queryOf(c));
      return c.json(await search(mirror, q, options));
    })
    .get("/standing/:hash", async (c) => {
      const hash = hashIn(c);
      const standing = await standingOf(mirror, hash);
      if (!standing) throw unavailable((await knownAs(read, [hash])).get(hash));
      return c.json(standing);
    })
    .get("/thread/:hash", async (c) => c.json(await threadAround(read, JSON.parse(await requireBody(read, hashIn(c))))))
    .get("/profile/:did", async (c) => c.json(await profileOf(mirror, didIn(c))));
}
