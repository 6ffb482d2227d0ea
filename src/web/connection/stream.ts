import { create } from "zustand";
import { newClientId } from "../../client/client-id.ts";
import { subscribe } from "../../client/subscribe.ts";
import { announce } from "./events.ts";
import { endSession, hub } from "./session.ts";
import { SharedStream, type TabMessage } from "./shared-stream.ts";

export type ConnectionState = "connecting" | "live" | "down";

export const useConnection = create<ConnectionState>(() => "connecting");

const otherTabs = new BroadcastChannel("canon.stream.v1");

export const stream = new SharedStream({
  tab: newClientId(),
  connect(cursor, onEvent, onDown) {
    useConnection.setState((state) => (state === "live" ? "connecting" : state));
    return subscribe(hub, {
      cursor,
      onEvent,
      onDown,
      onRefused: (error) => (error.status === 401 && error.code !== "unexpected_reply" ? void endSession() : onDown()),
    });
  },
  tellOtherTabs: (message) => otherTabs.postMessage(message),
  onEvent(event) {
    if (event.type === "stream.ready" || event.type === "stream.ping") useConnection.setState("live");
    announce(event);
  },
  onDown: () => useConnection.setState("down"),
});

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
