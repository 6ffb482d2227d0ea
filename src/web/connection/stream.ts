import { create } from "zustand";
import { newClientId } from "../../client/client-id.ts";
import { subscribe } from "../../client/subscribe.ts";
import { announce } from "./events.ts";
import { hub } from "./session.ts";
import { SharedStream, type TabMessage } from "./shared-stream.ts";

export type ConnectionState = "connecting" | "live" | "down";

export const useConnection = create<ConnectionState>(() => "connecting");

/** The hub pings every five seconds. */
const HANGING_MS = 8_000;

const otherTabs = new BroadcastChannel("canon.stream.v1");

export const stream = new SharedStream({
  tab: newClientId(),
  connect(cursor, onEvent, onDown) {
    useConnection.setState((state) => (state === "live" ? "connecting" : state));
    expectNews();
    return subscribe(hub, { cursor, onEvent, onDown, onRefused: onDown });
  },
  tellOtherTabs: (message) => otherTabs.postMessage(message),
  onEvent(event) {
    expectNews();
    if (event.type === "stream.ready" || event.type === "stream.ping") useConnection.setState("live");
    announce(event);
  },
  onDown: () => useConnection.setState("down"),
});

let watchdog: ReturnType<typeof setTimeout> | undefined;

/** Says so long before the stream gives a silent connection up. The next ping takes it back. */
function expectNews(): void {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => document.hidden || useConnection.setState("down"), HANGING_MS);
}

export function startStream(): void {
  otherTabs.onmessage = ({ data }: MessageEvent<TabMessage>) => stream.hear(data);
  // A connection that outlived a locked phone often looks open and is dead, so it is never trusted.
  document.addEventListener("visibilitychange", () => document.hidden || stream.claim());
  window.addEventListener("online", () => stream.claim());
  window.addEventListener("offline", () => useConnection.setState("down"));
  window.addEventListener("pageshow", ({ persisted }) => persisted && stream.claim());
  window.addEventListener("pagehide", () => stream.resign());
  stream.claim();
}
