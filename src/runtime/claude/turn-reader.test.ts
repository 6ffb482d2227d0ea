import fc from "fast-check";
import { expect, test } from "vitest";
import { TurnReader } from "./turn-reader.ts";

const PATIENCE_MS = 60_000;
const streamed = (event) => ({ type: "stream_event", event });
const assistant = (block) => ({ type: "assistant", uuid: "id", session_id: "session", message: { content: [block] } });
const result = (text, more) => ({ type: "result", subtype: "success", result: text, total_cost_usd: 0, ...more });
const retry = (status, ms) => ({
  ...{ type: "system", subtype: "api_retry", attempt: 1, error: "unknown" },
  ...{ error_status: status, retry_delay_ms: ms },
});
const halfSaid = (text) => [
  streamed({ type: "message_start" }),
  streamed({ type: "content_block_start", content_block: { type: "text" } }),
  streamed({ type: "content_block_delta", delta: { type: "text_delta", text } }),
];
const said = (text, stop_reason = "end_turn") => [
  ...halfSaid(text),
  assistant({ type: "text", text }),
  streamed({ type: "content_block_stop" }),
  ...(stop_reason ? [streamed({ type: "message_delta", delta: { stop_reason } })] : []),
  streamed({ type: "message_stop" }),
];
const step = [
  assistant({ type: "tool_use", id: "call", name: "Bash", input: { command: "true" } }),
  { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "call" }] } },
];

function read(messages, last = "") {
  const events = [];
  const reader = new TurnReader({ spentUsd: 0 }, { patienceMs: PATIENCE_MS }, (event) => events.push(event));
  for (const message of messages) expect(reader.read(message)).toBeUndefined();
  const { cutShort } = reader;
  return { events, cutShort, outcome: reader.read(result(last, { user_message_uuids: [reader.promptId] })) };
}

const text = fc.stringMatching(/^[a-z ]{1,8}$/);
const passing = fc.constantFrom(429, 500, 529, null);
const hiccup = fc.oneof(
  fc.tuple(passing, fc.nat(1_000)).map(([status, ms]) => [retry(status, ms)]),
  text.map((lost) => [...halfSaid(lost), retry(null, 500)]),
  text.map((aside) => said(aside).map((message) => ({ ...message, parent_tool_use_id: "subagent" }))),
);
const hiccups = fc.array(hiccup, { maxLength: 4 }).map((all) => all.flat());

test("the answer is the model's last words, whole, whatever steps, outages, broken streams and output limits came between", () => {
  const pieces = fc.array(fc.tuple(hiccups, text, fc.constantFrom("max_tokens", null)), { minLength: 1, maxLength: 4 });
  const property = fc.property(fc.array(text), pieces, fc.boolean(), (asides, parts, thenSilence) => {
    const messages = [
      ...asides.flatMap((aside) => [...said(aside, "tool_use"), ...step]),
      ...parts.flatMap(([before, part, cut], at) => [...before, ...said(part, parts[at + 1] ? cut : "end_turn")]),
      ...(thenSilence ? step : []),
    ];
    const { outcome, cutShort } = read(messages, thenSilence ? "" : parts.at(-1)[1]);
    expect(cutShort).toBeUndefined();
    expect(outcome).toMatchObject({ kind: "answered", text: parts.map(([, part]) => part).join("") });
  });
  fc.assert(property);
});

test("a wait is over once the model replies, in a stream or whole", () => {
  const reply = fc.constantFrom(said("Back."), [assistant({ type: "text", text: "Back." })]);
  const property = fc.property(hiccups, passing, fc.nat(1_000), reply, (before, status, ms, after) => {
    const { events } = read([...before, retry(status, ms), ...after]);
    expect(events.findLast(({ kind }) => kind.startsWith("wait")).kind).toBe("wait-ended");
  });
  fc.assert(property);
});

test("a turn gives up on an outage only when its patience is spent, and each reply renews that", () => {
  const outage = fc.array(fc.nat(PATIENCE_MS / 2), { minLength: 1, maxLength: 8 });
  const property = fc.property(passing, fc.array(outage, { maxLength: 3 }), (status, outages) => {
    const { cutShort } = read(outages.flatMap((waits) => [...waits.map((ms) => retry(status, ms)), ...step]));
    const waitedBeforeLastTry = (waits) => waits.slice(0, -1).reduce((sum, ms) => sum + ms, 0);
    expect(cutShort !== undefined).toBe(outages.some((waits) => waitedBeforeLastTry(waits) >= PATIENCE_MS));
  });
  fc.assert(property);
});

test("a report on a job that comes just before the prompt's answer is not lost", () => {
  const report = [...said("The build failed."), result("The build failed.", { origin: { kind: "task-notification" } })];
  expect(read([...report, ...said("Hello.")], "Hello.").outcome.text).toBe("The build failed.\n\nHello.");
});

test("pauses after replies that break off grow, and end with the turn's patience", () => {
  const reader = new TurnReader({ spentUsd: 0 }, { patienceMs: PATIENCE_MS }, () => {});
  const pauses = Array.from({ length: 7 }, () => {
    for (const message of said("on ", null)) reader.read(message);
    return reader.pauseAfter({ kind: "failed", cause: "unreachable" });
  });
  expect(pauses).toEqual([1_000, 2_000, 4_000, 8_000, 16_000, 32_000, undefined]);
});
