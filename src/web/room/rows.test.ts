import { expect, test } from "vitest";
import { rowsOf } from "./rows.ts";

const [me, agent] = [{ id: "me" }, { id: "agent" }];
const message = (seq, more) => ({
  id: `m${seq}`,
  seq,
  clientId: `c${seq}`,
  author: me,
  kind: "text",
  createdAt: "2026-01-05T12:00:00Z",
  replyTo: null,
  turnId: null,
  part: null,
  ...more,
});
const answer = (seq, more) =>
  message(seq, { author: agent, kind: "turn_complete", turnId: "t", replyTo: { id: "m1" }, ...more });
const card = (id, state, turnId = "t") => ({ id, state, turnId, afterSeq: 1 });
const running = { agent, turn: { id: "t", messageId: "m1" }, queued: 0 };

function outline(messages, cards, present) {
  return rowsOf({ stretch: { messages, cards }, present, myId: "me" })
    .slice(1)
    .map((row) =>
      [
        row.message?.id ?? row.card?.id ?? row.kind,
        ...(row.receipts ?? []).map(({ id }) => id),
        ...(row.quotes ? ["quoting"] : []),
      ].join(" "),
    );
}

test("what I say during a turn and an open card come last, and a closed one stays with its turn or else in its place", () => {
  const cards = [card("allowed", "answered"), card("asking", "open"), card("loose", "expired", null)];
  const present = { agents: [running], unsent: [{ clientId: "c2" }, { clientId: "new" }] };
  expect(outline([message(1), message(2)], cards, present)).toEqual([
    "m1",
    "loose",
    "turn allowed",
    "m2",
    "unsent",
    "asking",
  ]);
});

test("an answer replaces its running turn at once, and only its first part takes the receipts", () => {
  const parts = [answer(2, { part: { number: 1, of: 2 } }), answer(3, { part: { number: 2, of: 2 } })];
  expect(outline([message(1), ...parts], [card("allowed", "answered")], { agents: [running], unsent: [] })).toEqual([
    "m1",
    "m2 allowed",
    "m3",
  ]);
});

test("an answer quotes its message only when another came between", () => {
  expect(outline([message(1), message(2), answer(3)], [])).toEqual(["m1", "m2", "m3 quoting"]);
});

test("a message that was read in a turn is drawn in it, and only for those who see its outline", () => {
  const stretch = { messages: [message(1), message(2), answer(3)], cards: [] };
  const rowsFor = (readable) =>
    rowsOf({ stretch, turns: [{ id: "t", state: "answered", readable, steeredBy: ["m2"] }], myId: "me" }).slice(1);
  expect(rowsFor("outline")).toMatchObject([{ message: { id: "m1" } }, { steers: [{ id: "m2" }], quotes: false }]);
  expect(rowsFor("none").map((row) => row.message.id)).toEqual(["m1", "m2", "m3"]);
});

test("a turn that ended in silence keeps its record, after its message", () => {
  const turn = { id: "t", state: "answered", readable: "details", steeredBy: [], messageId: "m1", messageSeq: 1 };
  const rows = rowsOf({ stretch: { messages: [message(1), message(2)], cards: [] }, turns: [turn], myId: "me" });
  expect(rows.map(({ kind }) => kind)).toEqual(["beginning", "message", "silence", "message"]);
});
