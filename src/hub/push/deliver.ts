import type { Selectable } from "kysely";
import { generateRequestDetails } from "web-push";
import { ForbiddenAddressError, type OutboundReply } from "../../http/outbound.ts";
import type { PushPayload } from "../../protocol/push.ts";
import { toAccount } from "../events/audience.ts";
import type { Hub } from "../hub.ts";
import { now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";
import type { Notification } from "./notifications.ts";
import type { PushTables } from "./tables.ts";
import { vapidKeys, vapidSubject } from "./vapid.ts";

export type Subscription = Selectable<PushTables["push_subscriptions"]>;

export type Outcome =
  | { kind: "accepted"; error: null }
  | { kind: "gone" | "refused"; error: string }
  | { kind: "try-later"; error: string; waitMs: number };

/** The longest that push services keep a message. */
const MAX_TTL_SECONDS = 28 * 24 * 3600;

/** Hands one notification to a device's push service, which keeps it until `expiresAt` if the device is off. */
export async function deliver(
  hub: Hub,
  { account_id, endpoint, p256dh, auth }: Subscription,
  { title, body, path, tag }: Notification,
  expiresAt: string,
): Promise<Outcome> {
  const payload: PushPayload = { version: 1, title, body, path, tag, badge: await inboxCount(hub.db, account_id) };
  // web-push encrypts and signs. Its own sending would connect to any address, so the guarded client does that.
  const request = generateRequestDetails({ endpoint, keys: { p256dh, auth } }, JSON.stringify(payload), {
    vapidDetails: { ...(await vapidKeys(hub)), subject: vapidSubject(hub.publicUrl) },
    TTL: Math.min(Math.max(0, Math.ceil((Date.parse(expiresAt) - Date.now()) / 1000)), MAX_TTL_SECONDS),
    urgency: "high",
  });
  const { hostname } = new URL(endpoint);
  try {
    return outcomeOf(await hub.outbound.request(endpoint, { ...request, maxBytes: 64 * 1024 }), hostname);
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    if (error instanceof ForbiddenAddressError) return { kind: "refused", error: message };
    return { kind: "try-later", error: `The hub could not reach ${hostname}: ${code ?? message}`, waitMs: 0 };
  }
}

/** Keeps the outcome for Settings, or removes a subscription that is gone. One that was replaced meanwhile is left. */
export async function record({ db, emit }: HubWrite, before: Subscription, outcome: Outcome): Promise<void> {
  const same = { credential_id: before.credential_id, endpoint: before.endpoint };
  const { kind, error } = outcome;
  const change =
    kind === "gone"
      ? db.deleteFrom("push_subscriptions").where((where) => where.and(same))
      : db
          .updateTable("push_subscriptions")
          .set(kind === "accepted" ? { error, accepted_at: now() } : { error, error_at: now() })
          .where((where) => where.and(same));
  await change.execute();
  if (error !== before.error) await emit(toAccount(before.account_id), "push.changed", {});
}

function outcomeOf({ status, headers, body }: OutboundReply, service: string): Outcome {
  if (status >= 200 && status < 300) return { kind: "accepted", error: null };
  if (status === 404 || status === 410) {
    return { kind: "gone", error: `${service} no longer knows this device. Open Canon there to subscribe again.` };
  }
  // Only a one-word reason, as Apple gives, is passed on: an endpoint must not become a way to read other servers.
  const reason = /"reason"\s*:\s*"(\w{1,40})"/.exec(body.toString())?.[1];
  const error = `${service} answered ${status}${reason ? ` (${reason})` : ""}.`;
  if (status !== 408 && status !== 429 && status < 500) return { kind: "refused", error };
  return { kind: "try-later", error, waitMs: Number(headers["retry-after"]) * 1000 || 0 };
}

async function inboxCount(db: Db, personId: string): Promise<number> {
  const open = db.selectFrom("cards").select("id").where("answerer_id", "=", personId).where("state", "=", "open");
  return (await open.execute()).length;
}
