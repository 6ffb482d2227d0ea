import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { messagesApi } from "../protocol/messages.ts";
import { HubError } from "./hub-error.ts";
import { Outbox } from "./outbox.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function memoryStore() {
  const entries = new Map();
  return {
    entries,
    list: async () => [...entries.values()].reverse(),
    put: async (entry) => void entries.set(entry.clientId, entry),
    remove: async (clientId) => void entries.delete(clientId),
  };
}

/** Keeps the first of each clientId, as the hub does. Each call meets the next of `faults`. */
function faultyHub(faults = []) {
  const messages = new Map();
  const calls = [];
  const unreachable = new HubError(0, "unreachable", "No hub.");
  async function call(endpoint, { params, query, body, signal }) {
    const fault = faults.shift();
    calls.push(endpoint === messagesApi.upload ? query.name : body.text);
    if (fault === "request lost") throw unreachable;
    if (fault === "busy") throw new HubError(429, "rate_limited", "Slow down.", { retryAfterMs: 30_000 });
    if (calls.at(-1).startsWith("bad")) throw new HubError(400, "invalid", "text is bad");
    if (endpoint === messagesApi.postMessage && !messages.has(body.clientId))
      messages.set(body.clientId, { ...body, roomId: params.id });
    if (fault === "stall") {
      await new Promise((resolve) => {
        setTimeout(resolve, 20_000);
        signal?.addEventListener("abort", resolve);
      });
    }
    if (fault) throw unreachable;
    return messages.get(body.clientId) ?? { id: `file ${query.name}` };
  }
  return {
    call,
    calls,
    messages,
    textsIn: (room) => [...messages.values()].filter(({ roomId }) => roomId === room).map(({ text }) => text),
  };
}

const open = (hub, store) => new Outbox({ hub, store, onStoreError: (error) => expect.unreachable(error.message) });

test("through any faults, restarts and tabs, each room gets its messages once and in order", async () => {
  const tab = fc.constantFrom(0, 1);
  const step = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({ act: fc.constant("send"), tab, roomId: fc.constantFrom("a", "b"), bad: fc.boolean() }),
    },
    fc.record({ act: fc.constantFrom("restart", "flush", "wait", "set the clock back"), tab }),
  );
  const fault = fc.constantFrom(undefined, "request lost", "reply lost", "stall", "busy");
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 25 }), fc.array(fault, { maxLength: 25 }), async (steps, faults) => {
      const [hub, store] = [faultyHub([...faults]), memoryStore()];
      const tabs = [open(hub, store), open(hub, store)];
      const sent = [];
      for (const [index, { act, tab, roomId, bad }] of steps.entries()) {
        if (act === "send") sent.push(await tabs[tab].send({ roomId, text: `${bad ? "bad" : "good"} ${index}` }));
        if (act === "restart") tabs.splice(tab, 1, open(hub, store))[0].close();
        if (act === "flush") void tabs[tab].flush();
        if (act === "wait") await vi.advanceTimersByTimeAsync(700);
        if (act === "set the clock back") vi.setSystemTime(Date.now() - 60_000);
      }
      await Promise.all([tabs[0].resume(), vi.runAllTimersAsync()]);

      const texts = (entries, start) => entries.map(({ text }) => text).filter((text) => text.startsWith(start));
      for (const room of ["a", "b"])
        expect(hub.textsIn(room)).toEqual(
          texts(
            sent.filter(({ roomId }) => roomId === room),
            "good",
          ),
        );
      const left = await tabs[0].entries();
      expect(left.map(({ text, refusal }) => [text, refusal])).toEqual(
        texts(sent, "bad").map((text) => [text, "text is bad"]),
      );
    }),
    { seed: 7, numRuns: 150 },
  );
});

test("a flush gives up on a stalled attempt at once, and uploads no file twice", async () => {
  const hub = faultyHub([undefined, "stall"]);
  const outbox = open(hub, memoryStore());
  await outbox.send({ roomId: "a", text: "look", files: [{ clientId: "f", name: "a.png", bytes: new Blob(["x"]) }] });
  await vi.advanceTimersByTimeAsync(1);
  void outbox.flush();
  await vi.advanceTimersByTimeAsync(1);
  expect(hub.calls).toEqual(["a.png", "look", "look"]);
  expect([...hub.messages.values()]).toMatchObject([{ attachmentIds: ["file a.png"] }]);
  expect(await outbox.entries()).toEqual([]);
});

test("it waits as long as the hub asks, and a message discarded meanwhile is not sent", async () => {
  const hub = faultyHub(["busy"]);
  const outbox = open(hub, memoryStore());
  const { clientId } = await outbox.send({ roomId: "a", text: "never mind" });
  await vi.advanceTimersByTimeAsync(29_000);
  await outbox.discard(clientId);
  await vi.runAllTimersAsync();
  expect(hub.calls).toEqual(["never mind"]);
  expect(hub.textsIn("a")).toEqual([]);
});

test("a message that cannot be saved is not sent, and holds up no other", async () => {
  const [hub, store] = [faultyHub(), memoryStore()];
  vi.spyOn(store, "put").mockRejectedValueOnce(new Error("The disk is full."));
  const outbox = open(hub, store);
  await expect(outbox.send({ roomId: "a", text: "first" })).rejects.toThrow("The disk is full.");
  await outbox.send({ roomId: "a", text: "second" });
  await outbox.resume();
  expect(hub.textsIn("a")).toEqual(["second"]);
});

test.each([
  ["this tab", 1_000],
  ["another tab", 60_000],
])("a message discarded in %s while its file uploads is not sent, and the next one is", async (where, waitMs) => {
  const [hub, store] = [faultyHub(), memoryStore()];
  const slowUploads = {
    async call(endpoint, request) {
      if (endpoint === messagesApi.upload) {
        await new Promise((resolve, reject) => {
          setTimeout(resolve, 50_000);
          request.signal?.addEventListener("abort", () => reject(new HubError(0, "unreachable", "No hub.")));
        });
      }
      return hub.call(endpoint, request);
    },
  };
  const outbox = open(slowUploads, store);
  const files = [{ clientId: "f", name: "a.png", bytes: new Blob(["x"]) }];
  const { clientId } = await outbox.send({ roomId: "a", text: "never mind", files });
  await outbox.send({ roomId: "a", text: "next" });
  await vi.advanceTimersByTimeAsync(1);
  await (where === "this tab" ? outbox : open(hub, store)).discard(clientId);
  await vi.advanceTimersByTimeAsync(waitMs);
  expect(hub.textsIn("a")).toEqual(["next"]);
  expect(await outbox.entries()).toEqual([]);
});
