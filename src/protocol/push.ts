import { z } from "zod";
import { endpoint } from "./endpoint.ts";
import { done, id, label, listOf, time } from "./values.ts";

/** A page says this often which room it shows. The hub believes it for a little over two such spans. */
export const VIEWING_RENEW_MS = 10_000;

/** What a device's service worker receives. A worker may be older than the hub, so fields are only ever added. */
export interface PushPayload {
  version: 1;
  title: string;
  body: string;
  /** The screen that a tap opens. */
  path: string;
  /** The id of its room, card or task. A notification replaces an earlier one with the same tag. */
  tag: string;
  /** The Inbox count. */
  badge: number;
}

/** A signed-in device that gets notifications. */
export const pushDevice = z.object({
  /** Its credential's id. */
  id,
  label: z.string(),
  current: z.boolean(),
  /** The host name of its push service. */
  service: z.string(),
  lastAcceptedAt: time.nullable(),
  /** Why the last attempt failed, until one succeeds. */
  error: z.object({ message: z.string(), at: time }).nullable(),
});
export type PushDevice = z.infer<typeof pushDevice>;

export const pushApi = {
  getPushKey: endpoint({
    method: "GET",
    path: "/push/key",
    access: "person",
    summary: "The hub's VAPID public key, to subscribe with",
    reply: z.object({ publicKey: z.string() }),
  }),
  listPushDevices: endpoint({
    method: "GET",
    path: "/push/devices",
    access: "person",
    summary: "My devices that get notifications, and how delivery to each last went",
    reply: listOf(pushDevice),
  }),
  subscribePush: endpoint({
    method: "PUT",
    path: "/push/subscription",
    access: "person",
    summary: "Send my notifications to this device, for as long as it stays signed in",
    body: z.object({
      endpoint: label(2_000).pipe(z.url({ protocol: /^https?$/, error: "must be an https address" })),
      keys: z.object({ p256dh: label(200), auth: label(100) }),
    }),
    reply: done,
  }),
  unsubscribePush: endpoint({
    method: "DELETE",
    path: "/push/subscription",
    access: "person",
    summary: "Stop notifying this device",
    reply: done,
  }),
  testPush: endpoint({
    method: "POST",
    path: "/push/devices/:id/test",
    access: "person",
    summary: "Send one of my devices a notification now. The error is null if its push service took it",
    reply: z.object({ error: z.string().nullable() }),
  }),
  reportViewing: endpoint({
    method: "PUT",
    path: "/push/viewing",
    access: "person",
    summary: "Say which room this page shows, if any. None of my devices is notified about that room meanwhile",
    body: z.object({
      pageId: id,
      roomId: id.nullable(),
      behindPanel: z.boolean().default(false).describe("The room's cards may be out of sight, so they notify later"),
    }),
    reply: done,
  }),
};
