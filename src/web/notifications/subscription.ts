import { queryOptions } from "@tanstack/react-query";
import { create } from "zustand";
import { pushApi } from "../../protocol/push.ts";
import { onHubEvent } from "../connection/events.ts";
import { refetch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";

const WANTED = "canon.push.v1";

/** Whether notifications were turned on in this browser, whatever has since become of the subscription. */
export const useWanted = create<boolean>(() => localStorage.getItem(WANTED) !== null);
window.addEventListener("storage", () => useWanted.setState(localStorage.getItem(WANTED) !== null));

export const pushDevicesQuery = queryOptions({
  queryKey: ["push-devices"],
  queryFn: async () => (await hub.call(pushApi.listPushDevices)).items,
});
onHubEvent("push.changed", () => refetch(pushDevicesQuery.queryKey));
onHubEvent("credential.revoked", () => refetch(pushDevicesQuery.queryKey));

/** Call it straight from a tap: Safari asks for permission at no other time. */
export async function turnOn(): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("Notifications were not allowed. Allow them for this site in the browser's settings.");
  }
  await keepSubscribed();
  localStorage.setItem(WANTED, "on");
  useWanted.setState(true);
}

export async function turnOff(): Promise<void> {
  localStorage.removeItem(WANTED);
  useWanted.setState(false);
  await navigator.locks.request(WANTED, async () => {
    await hub.call(pushApi.unsubscribePush);
    const registration = await navigator.serviceWorker.getRegistration();
    await (await registration?.pushManager.getSubscription())?.unsubscribe();
  });
}

/** Brings the browser and the hub into step. Browsers replace subscriptions unasked, and keep ones that have died. */
export async function keepSubscribed(): Promise<void> {
  await navigator.locks.request(WANTED, async () => {
    if (!(await navigator.serviceWorker.getRegistration())) throw new Error("The app did not install here. Reload it.");
    const { pushManager } = await navigator.serviceWorker.ready;
    const [{ items }, { publicKey }] = await Promise.all([
      hub.call(pushApi.listPushDevices),
      hub.call(pushApi.getPushKey),
    ]);
    if (!items.some(({ current }) => current)) await (await pushManager.getSubscription())?.unsubscribe();
    const subscription =
      (await pushManager.getSubscription()) ??
      (await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey }));
    const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
    await hub.call(pushApi.subscribePush, { body: { endpoint: subscription.endpoint, keys: { p256dh, auth } } });
  });
}
