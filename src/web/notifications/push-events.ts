import type { PushPayload } from "../../protocol/push.ts";

/** What the service worker sends an open page when a notification is tapped. */
interface OpenRequest {
  type: "OPEN";
  path: string;
}

/** Runs in the service worker. */
export function listenForPush(scope: ServiceWorkerGlobalScope): void {
  // Every push shows a notification: Safari ends the subscription of a worker that stays silent.
  scope.addEventListener("push", (event) => event.waitUntil(show(scope, event.data?.json())));
  scope.addEventListener("notificationclick", (event) => {
    event.notification.close();
    event.waitUntil(open(scope, event.notification.data.path));
  });
}

async function show(scope: ServiceWorkerGlobalScope, { title, body, path, tag, badge }: PushPayload): Promise<void> {
  const options = { body, tag, renotify: true, icon: "/icon-192.png", data: { path } };
  await scope.registration.showNotification(title, options);
  await scope.navigator.setAppBadge?.(badge);
}

async function open({ clients }: ServiceWorkerGlobalScope, path: string): Promise<void> {
  const [lastUsed] = await clients.matchAll({ type: "window", includeUncontrolled: true });
  lastUsed?.postMessage({ type: "OPEN", path } satisfies OpenRequest);
  await (lastUsed ? lastUsed.focus() : clients.openWindow(path));
}
