import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { conflict, forbidden, invalid, notFound } from "../../http/http-error.ts";
import type { Outbound } from "../../http/outbound.ts";
import type { Log } from "../../local/log.ts";
import { canonicalJson } from "../envelope/canonical.ts";
import type { Webhook, WebhookRegistration } from "../fetch/wire.ts";
import { claimNonce } from "./arrival-log.ts";
import type { Follower } from "./followers.ts";
import { latestCursor, list, type Selection } from "./listing.ts";
import { unavailable } from "./refusals.ts";
import type { MirrorDatabase, MirrorTables, Tables } from "./tables.ts";

export interface WebhookContext {
  database: MirrorDatabase;
  outbound: Outbound;
  log: Log;
  /** Whether the holder of this key may still read the mirror. */
  mayRead(key: string): Promise<boolean>;
}

type Filter = Pick<Selection, "types" | "signers">;

const MAX_PER_KEY = 10;
const MAX_IN_ALL = 1000;
/** About three days of retries. */
const MAX_FAILURES = 1000;

export async function registerWebhook(
  { database, outbound, mayRead }: WebhookContext,
  owner: string,
  { url, types, authors, nonce }: WebhookRegistration & { nonce: string },
): Promise<Webhook> {
  if (!(await mayRead(owner)))
    throw forbidden("Only a key that is bound to a member's account can register a webhook.");
  await outbound.check(url).catch((error: Error) => {
    throw invalid(`This address cannot be called: ${error.message}`);
  });
  const filter = JSON.stringify({ types, signers: authors } satisfies Filter);
  const hook = { id: randomUUID(), owner, url, filter, secret: `whsec_${randomBytes(32).toString("base64")}` };
  await database.write(async ({ db }) => {
    if (!(await claimNonce(db, owner, nonce))) throw unavailable("replayed");
    const owners = await db.selectFrom("seal_webhooks").select("owner").execute();
    if (owners.length >= MAX_IN_ALL || owners.filter((row) => row.owner === owner).length >= MAX_PER_KEY) {
      throw conflict(
        "too_many_webhooks",
        `A key may have ${MAX_PER_KEY} webhooks and a mirror ${MAX_IN_ALL}. Delete one.`,
      );
    }
    await db.insertInto("seal_webhooks").values(hook).execute();
    const follower = { id: followerId(hook.id), cursor: await latestCursor(db), failures: 0, due_at: 0 };
    await db.insertInto("seal_followers").values(follower).execute();
  });
  return { id: hook.id, secret: hook.secret };
}

export async function deleteWebhook(database: MirrorDatabase, owner: string, id: string): Promise<void> {
  if (!(await database.write(({ db }) => forget(db, owner, id)))) throw notFound("webhook of this key's");
}

export async function webhookFollowers(context: WebhookContext): Promise<Follower[]> {
  const hooks = await context.database.read.selectFrom("seal_webhooks").selectAll().execute();
  return hooks.map((hook) => delivering(context, hook));
}

/** Delivers in order and at least once. Each body is read when it is sent, so a deleted document is not. */
function delivering(context: WebhookContext, hook: MirrorTables["seal_webhooks"]): Follower {
  const { database, outbound, log, mayRead } = context;
  const { id, owner, url, secret, filter } = hook;
  const nextAfter = async (after: string) =>
    (await list(database.read, { ...(JSON.parse(filter) as Filter), after, limit: 1 })).items[0];
  const end = (): Promise<boolean> => database.write(({ db }) => forget(db, owner, id));
  return {
    id: followerId(id),
    isBehind: async (cursor) => (await nextAfter(cursor)) !== undefined,
    async step(cursor, signal) {
      const item = (await mayRead(owner)) ? await nextAfter(cursor) : void (await end());
      if (!item) return { cursor };
      const body = canonicalJson(item.envelope);
      const headers = { "content-type": "application/json", ...signatureHeaders(secret, item.hash, body) };
      const { status } = await outbound.request(url, { method: "POST", headers, body, signal });
      if (status === 410) await end();
      else if (status >= 300) throw new Error(`The receiver answered ${status}.`);
      return { cursor: item.cursor };
    },
    async onFailure(err, failures) {
      log.warn({ err, failures }, `Could not deliver to webhook ${id}`);
      if (failures >= MAX_FAILURES) await end();
    },
  };
}

/** As the Standard Webhooks specification has them, so its libraries can check a delivery. */
function signatureHeaders(secret: string, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice("whsec_".length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

async function forget(db: Tables, owner: string, id: string): Promise<boolean> {
  const gone = await db
    .deleteFrom("seal_webhooks")
    .where("id", "=", id)
    .where("owner", "=", owner)
    .returning("id")
    .execute();
  if (gone.length > 0) await db.deleteFrom("seal_followers").where("id", "=", followerId(id)).execute();
  return gone.length > 0;
}

function followerId(webhookId: string): string {
  return `webhook ${webhookId}`;
}
