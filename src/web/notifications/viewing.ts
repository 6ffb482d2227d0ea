import { newClientId } from "../../client/client-id.ts";
import { pushApi, VIEWING_RENEW_MS } from "../../protocol/push.ts";
import { hub } from "../connection/session.ts";
import { useConnection } from "../connection/stream.ts";

/** A window left open on a desk must not silence the phone in its owner's pocket. */
const AWAY_AFTER_MS = 3 * 60_000;

const pageId = newClientId();
let reports: Promise<unknown> = Promise.resolve();

/** Tells the hub for as long as someone is looking at this room here, and returns the way to stop. */
export function reportViewing(roomId: string, behindPanel: boolean): () => void {
  let lastTouched = Date.now();
  let looking = false;
  const listening = new AbortController();

  function update(): void {
    const was = looking;
    const isPresent = !document.hidden && document.hasFocus() && Date.now() - lastTouched < AWAY_AFTER_MS;
    looking = isPresent && !listening.signal.aborted && useConnection.getState() === "live";
    if (looking || was) report(looking ? roomId : null, behindPanel);
  }
  function touched(): void {
    lastTouched = Date.now();
    if (!looking) update();
  }

  const options = { signal: listening.signal, passive: true };
  for (const type of ["pointermove", "pointerdown", "keydown", "wheel", "focus"])
    addEventListener(type, touched, options);
  for (const type of ["visibilitychange", "blur"]) addEventListener(type, update, options);
  const timer = setInterval(update, VIEWING_RENEW_MS);
  const unsubscribe = useConnection.subscribe(update);
  update();
  return () => {
    listening.abort();
    clearInterval(timer);
    unsubscribe();
    update();
  };
}

/** In order, so that leaving one room cannot overtake entering the next. One that is lost only delays a notification. */
function report(roomId: string | null, behindPanel: boolean): void {
  const input = { body: { pageId, roomId, behindPanel }, timeoutMs: VIEWING_RENEW_MS / 2 };
  reports = reports.then(() => hub.call(pushApi.reportViewing, input)).catch(() => {});
}
