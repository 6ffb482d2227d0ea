/** Runs in the service worker. */
export function listenForPush(_scope: ServiceWorkerGlobalScope): void {}
