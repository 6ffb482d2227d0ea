import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { PING_MS } from "../../protocol/events.ts";
import { HOLDER_SILENCE_MS, SharedStream } from "./shared-stream.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Three tabs of one browser. What a tab knows is the log as of its last reload, and each event since. */
function browser() {
  const log = [];
  const connections = new Set();
  const mail = [];
  const tabs = ["a", "b", "c"].map((name) => {
    const tab = { known: new Set(), gone: false };
    tab.stream = new SharedStream({
      tab: name,
      connect(cursor, onEvent) {
        const connection = { tab, onEvent, sent: Number(cursor ?? log.length) };
        connections.add(connection);
        return { close: () => connections.delete(connection) };
      },
      tellOtherTabs: (message) => tab.gone || mail.push({ from: tab, message }),
      onEvent({ type, data }) {
        if (type === "stream.reload") tab.known = new Set(log);
        if (type === "message.created") tab.known.add(data);
      },
      onDown() {},
    });
    return tab;
  });
  const live = () => [...connections].filter(({ tab }) => !tab.gone);
  function deliverMail() {
    for (const { from, message } of mail.splice(0))
      for (const tab of tabs) if (tab !== from && !tab.gone) tab.stream.hear(message);
  }
  function serve() {
    for (const each of live()) {
      while (each.sent < log.length)
        each.onEvent({ type: "message.created", data: log[each.sent] }, String(++each.sent));
      each.onEvent({ type: "stream.ping", data: {} }, String(each.sent));
    }
  }
  return { log, tabs, live, deliverMail, serve };
}

test("however tabs claim, close and freeze, they end with one connection and miss no event", () => {
  const step = fc.tuple(
    fc.constantFrom("show", "close", "freeze", "happen", "happen", "serve", "mail", "wait"),
    fc.nat(2),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      const { log, tabs, live, deliverMail, serve } = browser();
      for (const { stream } of tabs) stream.claim();
      for (const [act, index] of steps) {
        const tab = tabs[index];
        if (act === "show" && !tab.gone) tab.stream.claim();
        if (act === "close" && index > 0) tab.stream.resign();
        if ((act === "close" || act === "freeze") && index > 0) tab.gone = true;
        if (act === "happen") log.push(log.length);
        if (act === "serve") serve();
        if (act === "mail") deliverMail();
        if (act === "wait") vi.advanceTimersByTime(PING_MS);
      }
      for (let waited = 0; waited <= HOLDER_SILENCE_MS + PING_MS; waited += PING_MS) {
        vi.advanceTimersByTime(PING_MS);
        deliverMail();
        serve();
        deliverMail();
      }
      vi.clearAllTimers();
      expect(live()).toHaveLength(1);
      for (const { known } of tabs.filter(({ gone }) => !gone)) expect(known).toEqual(new Set(log));
    }),
    { seed: 3, numRuns: 400 },
  );
});
