import { del, getMany, keys, set } from "idb-keyval";
import { create } from "zustand";
import { Outbox, type OutboxEntry } from "../../client/outbox.ts";
import { toast } from "../ui/toast.tsx";
import { announce, onHubEvent } from "./events.ts";
import { hub, sessionStands } from "./session.ts";
import { stream } from "./stream.ts";

const PREFIX = "outbox.v1.";
const otherTabs = new BroadcastChannel("canon.outbox.v1");

/** Every tab's unsent messages, oldest first. */
export const useUnsent = create<{ entries: OutboxEntry[] }>(() => ({ entries: [] }));

export const outbox = new Outbox({
  hub,
  store: {
    async list() {
      const mine = (await keys<string>()).filter((key) => key.startsWith(PREFIX));
      return (await getMany<OutboxEntry | undefined>(mine)).filter((entry) => entry !== undefined);
    },
    async put(entry) {
      if (!sessionStands()) throw new Error("This browser has been signed out.");
      await set(PREFIX + entry.clientId, entry);
    },
    remove: (clientId) => del(PREFIX + clientId),
  },
  onChange() {
    otherTabs.postMessage("changed");
    showEntries();
  },
  onDelivered: (data) => announce({ type: "message.created", data }),
  onStoreError: toast,
});

function showEntries(): void {
  outbox.entries().then((entries) => useUnsent.setState({ entries }), toast);
}

export function startOutbox(): void {
  const flush = (): void => void outbox.flush().catch(toast);
  otherTabs.onmessage = showEntries;
  // The tab that holds the stream also sends what closed tabs left behind.
  onHubEvent("stream.ready", () => stream.holding && flush());
  onHubEvent("stream.ping", () => stream.holding && outbox.resume().catch(toast));
  showEntries();
  flush();
}
