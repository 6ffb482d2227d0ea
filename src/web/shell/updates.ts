import { create } from "zustand";
import { onHubEvent } from "../connection/events.ts";

/** A new version that has been downloaded whole. Until it is applied, every tab keeps the old one's files. */
export const useUpdate = create<{ apply?: () => void }>(() => ({}));

export async function installServiceWorker(): Promise<void> {
  if (import.meta.env.DEV || !("serviceWorker" in navigator)) return;
  const { serviceWorker } = navigator;
  let controller = serviceWorker.controller;
  serviceWorker.addEventListener("controllerchange", () => {
    // Drafts and unsent messages are stored, so this loses nothing.
    if (controller) location.reload();
    controller = serviceWorker.controller;
  });

  const registration = await serviceWorker.register("/sw.js");
  function offerWaiting(): void {
    if (!registration.waiting || !registration.active) return;
    useUpdate.setState({ apply: () => registration.waiting?.postMessage({ type: "SKIP_WAITING" }) });
  }
  const watchInstalling = (): void => registration.installing?.addEventListener("statechange", offerWaiting);
  registration.addEventListener("updatefound", watchInstalling);
  watchInstalling();
  offerWaiting();
  // An upgrade restarts the hub, and so the stream.
  onHubEvent("stream.ready", () => void registration.update().catch(() => {}));
}
