import { api, type HubClient } from "../../client/index.ts";
import { diffSteps } from "../../protocol/live-turn.ts";
import type { Step } from "../../protocol/messages.ts";
import type { Steps } from "./steps.ts";

const UPDATE_MS = 60;
/** Updates are not stored, so whoever opens the room late needs everything again. */
const WHOLE_PICTURE_MS = 3_000;

/** Shows the room a running turn's steps, one update at a time, until the returned function is called. */
export function startLiveFeed(hub: HubClient, turnId: string, steps: Steps): () => void {
  let sent: Step[] = [];
  let wholeAt = Date.now();
  let sentVersion = 0;
  let sending = false;
  const timer = setInterval(async () => {
    if (sending) return;
    if (Date.now() - wholeAt > WHOLE_PICTURE_MS) [sent, wholeAt] = [[], Date.now()];
    if (steps.version === sentVersion && sent.length > 0) return;
    sentVersion = steps.version;
    const current = steps.now();
    const body = diffSteps(sent, current);
    if (body.changes.length === 0 && current.length === sent.length) return;
    sending = true;
    sent = current;
    await hub.call(api.streamTurn, { params: { id: turnId }, body }).catch(() => {});
    sending = false;
  }, UPDATE_MS);
  return () => clearInterval(timer);
}
