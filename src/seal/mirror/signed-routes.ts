import { type Context, Hono } from "hono";
import { z } from "zod";
import { invalid, notFound } from "../../http/http-error.ts";
import { DidKeySchema, MAX_CLOCK_LEAD_MS, signerOf } from "../envelope/envelope.ts";
import { WebhookRegistrationSchema } from "../fetch/wire.ts";
import { webhookContext } from "./background.ts";
import { forwardPresence } from "./federation.ts";
import type { Mirror } from "./mirror.ts";
import { latestHeartbeat, recordHeartbeat } from "./presence.ts";
import { jsonBody, type MirrorEnv, parsed } from "./requests.ts";
import { verifyDocument } from "./verification.ts";
import { deleteWebhook, registerWebhook } from "./webhooks.ts";

const Addressed = z.object({ mirrorId: z.string(), nonce: z.string().min(1).max(200) });

/** Routes whose body is a signed envelope that is obeyed rather than published. */
export function signedRoutes(mirror: Mirror, peers: readonly string[]): Hono<MirrorEnv> {
  /** A request names its mirror and is good for ten minutes, so that it cannot be used elsewhere or later. */
  async function signedRequest<T>(c: Context, type: string, schema: z.ZodType<T>) {
    const { envelope } = await verifyDocument(await jsonBody(c));
    if (envelope.type !== type) throw invalid(`The body must be an envelope of the type ${type}.`);
    const { mirrorId, nonce } = parsed(Addressed, envelope.payload);
    if (mirrorId !== mirror.founding.payload.mirrorId) throw invalid("This request was signed for another mirror.");
    if (Date.parse(envelope.createdAt) < Date.now() - MAX_CLOCK_LEAD_MS)
      throw invalid("This request is too old. Sign it again.");
    return { signer: signerOf(envelope), request: { ...parsed(schema, envelope.payload), nonce } };
  }

  return new Hono<MirrorEnv>()
    .post("/webhooks", async (c) => {
      const { signer, request } = await signedRequest(c, "webhook-registration", WebhookRegistrationSchema);
      return c.json(await registerWebhook(webhookContext(mirror), signer, request), 201);
    })
    .delete("/webhooks/:id", async (c) => {
      const id = parsed(z.uuid(), c.req.param("id"));
      const { signer } = await signedRequest(c, "webhook-deletion", z.object({ id: z.literal(id) }));
      await deleteWebhook(mirror.database, signer, id);
      return c.json({ id });
    })
    .put("/presence", async (c) => {
      const heartbeat = await verifyDocument(await jsonBody(c));
      if (await recordHeartbeat(mirror.database, heartbeat)) void forwardPresence(peers, heartbeat.envelope);
      return c.json({ hash: heartbeat.envelope.hash });
    })
    .get("/presence/:did", async (c) => {
      const heartbeat = await latestHeartbeat(mirror.database.read, parsed(DidKeySchema, c.req.param("did")));
      if (!heartbeat) throw notFound("heartbeat");
      return c.json(heartbeat);
    });
}
