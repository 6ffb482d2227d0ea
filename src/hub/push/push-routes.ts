import { encrypt } from "web-push";
import { HttpError, invalid, notFound } from "../../http/http-error.ts";
import { ForbiddenAddressError } from "../../http/outbound.ts";
import { pushApi } from "../../protocol/push.ts";
import { toAccount } from "../events/audience.ts";
import type { Hub } from "../hub.ts";
import { type Route, route, wholeList } from "../route.ts";
import { fromNow } from "../stamps.ts";
import type { Db } from "../tables.ts";
import { deliver, record, type Subscription } from "./deliver.ts";
import type { Notification } from "./notifications.ts";
import { vapidKeys } from "./vapid.ts";
import { noteViewing } from "./viewers.ts";

const MAX_DEVICES = 20;
const TEST_KEPT_MS = 5 * 60_000;
const TEST: Notification = {
  title: "Notifications work",
  body: "This is how Canon will reach you.",
  path: "/settings/notifications",
  tag: "test",
};

export const pushRoutes: Route[] = [
  route(pushApi.getPushKey, async ({ hub }) => ({ publicKey: (await vapidKeys(hub)).publicKey })),

  route(pushApi.listPushDevices, async ({ hub, caller }) =>
    wholeList(
      (await subscriptionsOf(hub.db, caller.id)).map((each) => ({
        id: each.credential_id,
        label: each.label,
        current: each.credential_id === caller.credentialId,
        service: new URL(each.endpoint).hostname,
        lastAcceptedAt: each.accepted_at,
        error: each.error && each.error_at ? { message: each.error, at: each.error_at } : null,
      })),
    ),
  ),

  route(
    pushApi.subscribePush,
    async ({ hub, caller, body: { endpoint, keys } }) => {
      requireUsableKeys(keys);
      await requireCallable(hub, new URL(endpoint));
      return hub.write(async ({ db, emit }) => {
        const { id: account_id, credentialId: credential_id } = caller;
        const mine = await subscriptionsOf(db, account_id);
        const before = mine.find((each) => each.credential_id === credential_id);
        if (before?.endpoint === endpoint && before.p256dh === keys.p256dh && before.auth === keys.auth) return {};
        // A browser keeps its subscription through a new sign-in. Its earlier session must not notify it as well.
        await db
          .deleteFrom("push_subscriptions")
          .where((where) => where.and({ endpoint, auth: keys.auth }).and("credential_id", "!=", credential_id))
          .execute();
        if (!before && (await subscriptionsOf(db, account_id)).length >= MAX_DEVICES) {
          throw invalid(`Up to ${MAX_DEVICES} devices get notifications. Revoke one that you no longer use.`);
        }
        const fields = { endpoint, ...keys, error: null };
        await db
          .insertInto("push_subscriptions")
          .values({ account_id, credential_id, ...fields })
          .onConflict((conflict) => conflict.column("credential_id").doUpdateSet(fields))
          .execute();
        await emit(toAccount(account_id), "push.changed", {});
        return {};
      });
    },
    { name: "push subscriptions", count: 60, seconds: 60 },
  ),

  route(pushApi.unsubscribePush, ({ hub, caller }) =>
    hub.write(async ({ db, emit }) => {
      const mine = db.deleteFrom("push_subscriptions").where("credential_id", "=", caller.credentialId);
      if (await mine.returning("endpoint").executeTakeFirst()) await emit(toAccount(caller.id), "push.changed", {});
      return {};
    }),
  ),

  route(
    pushApi.testPush,
    async ({ hub, caller, params }) => {
      const device = (await subscriptionsOf(hub.db, caller.id)).find((each) => each.credential_id === params.id);
      if (!device) throw notFound("device with notifications on");
      const outcome = await deliver(hub, device, TEST, fromNow(TEST_KEPT_MS));
      await hub.write((write) => record(write, device, outcome));
      return { error: outcome.error };
    },
    { name: "test notifications", count: 10, seconds: 60 },
  ),

  route(
    pushApi.reportViewing,
    async ({ hub, caller, body }) => {
      const getsNotifications = (await subscriptionsOf(hub.db, caller.id)).length > 0;
      if (getsNotifications) await hub.write(({ db }) => noteViewing(db, caller.id, body, hub.timing.viewingMs));
      return {};
    },
    { name: "reports of the room in view", count: 600, seconds: 60 },
  ),
];

function subscriptionsOf(db: Db, accountId: string): Promise<(Subscription & { label: string })[]> {
  return db
    .selectFrom("push_subscriptions as device")
    .innerJoin("credentials", "credentials.id", "device.credential_id")
    .selectAll("device")
    .select("label")
    .where("device.account_id", "=", accountId)
    .orderBy("created_at", "desc")
    .execute();
}

function requireUsableKeys({ p256dh, auth }: Pick<Subscription, "p256dh" | "auth">): void {
  try {
    encrypt(p256dh, auth, "a trial", "aes128gcm");
  } catch {
    throw invalid("keys are not those of a push subscription. Send what the browser's toJSON() gives.");
  }
}

/** Refuses early what could never be sent to. Each delivery checks the address again, since a name can be repointed. */
async function requireCallable(hub: Hub, { href, protocol, hostname }: URL): Promise<void> {
  await hub.outbound.check(href).catch((error: Error) => {
    if (error instanceof ForbiddenAddressError) throw new HttpError(400, "private_address", error.message);
    throw new HttpError(502, "unknown_host", `The hub cannot find ${hostname}. Check that it can reach the internet.`);
  });
  if (protocol !== "https:" && !hub.options.allowPrivate?.includes(hostname)) {
    throw invalid("endpoint must be an https address.");
  }
}
