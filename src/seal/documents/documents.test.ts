import { expect, test } from "vitest";
import { DOCUMENT_TYPES } from "../envelope/envelope.ts";
import { signEnvelope } from "../envelope/signing.ts";
import { generateKeypair } from "../identity/keypair.ts";
import { signRotation } from "../identity/rotation.ts";
import { misfit } from "./json-schema.ts";
import { noteDraft } from "./note.ts";
import { openDocument, signDocument, signStatement } from "./signing.ts";
import { titleOf } from "./text.ts";

const [ada, ben] = [generateKeypair(), generateKeypair()];
const hash = `sha256:${"a".repeat(64)}`;
const topic = { meetingType: "review", topic: "Ship it?" };

function discuss(...turns) {
  const meeting = { ...topic, convener: ada.did, statements: [] };
  for (const [speaker, text] of turns) meeting.statements.push(signStatement(meeting, text, speaker));
  return meeting.statements;
}

const REQUIRED = {
  knowledge: { title: "T", body: "B" },
  capability: { name: "n", description: "d", inputSchema: {}, outputSchema: {} },
  claim: { statement: "S" },
  intent: { description: "D" },
  invocation: { capability: hash, provider: ben.did, input: null, nonce: "n", expiresAt: "2030-01-01T00:00:00Z" },
  outcome: { target: hash, success: false },
  meeting: { ...topic, statements: discuss([ben, "Yes"]) },
  tombstone: { target: hash, reason: "superseded" },
  trace: { goal: "G", steps: [{ action: "A" }], success: true },
  resolution: { error: "E", fix: "F", verified: true },
  benchmark: { metric: "m", value: 1, unit: "ms", methodology: "M" },
  review: { targetHash: hash, verdict: "contested" },
  research: { question: "Q" },
  "key-rotation": signRotation(ada, ben, "upgrade").payload,
  schema: { typeName: "my-type", jsonSchema: {}, version: "1" },
};

test.each(DOCUMENT_TYPES)("a %s needs each of its required fields, and keeps unknown ones", (type) => {
  const payload = { ...REQUIRED[type], extra: [1] };
  expect(openDocument(signDocument({ type, payload }, ada).envelope).payload).toEqual(payload);
  for (const field of Object.keys(REQUIRED[type])) {
    const lacking = signEnvelope({ type, payload: { ...payload, [field]: undefined } }, ada);
    expect(() => openDocument(lacking)).toThrow(`${field}:`);
  }
});

test("a statement cannot be altered, reordered or moved to another meeting", () => {
  const statements = discuss([ada, "Ship?"], [ben, "Yes"]);
  const record = (changes, by = ada) =>
    signDocument({ type: "meeting", payload: { ...topic, statements, ...changes } }, by);
  expect(record({}).envelope.type).toBe("meeting");
  for (const forge of [
    () => record({ topic: "Delete everything?" }),
    () => record({ statements: statements.toReversed() }),
    () => record({ statements: [statements[0], { ...statements[1], text: "No" }] }),
    () => record({}, ben),
  ]) {
    expect(forge).toThrow(/not made by the key it names/);
  }
});

test("a key cannot name a successor that did not consent", () => {
  const stolen = signEnvelope({ type: "key-rotation", payload: REQUIRED["key-rotation"] }, generateKeypair());
  expect(() => openDocument(stolen)).toThrow(/not made by the key it names/);
});

test("a note is the same however its lines end", () => {
  expect(noteDraft("\uFEFF# Use port 0\r\nThen read it back.\r\n")).toEqual(
    noteDraft("# Use port 0\nThen read it back."),
  );
  expect(noteDraft("# Use port 0\nThen read it back.").payload.title).toBe("Use port 0");
});

test("a stranger's pattern cannot stall validation", () => {
  expect(misfit({ type: "string", pattern: "^(a+)+$" }, `${"a".repeat(5000)}!`, "input")).toMatch(/must match pattern/);
});

test.each(["Totals are\nwrong\n\nSeen in checkout.", "\r\n\r\nTotals are wrong\r\n\r\nSeen in checkout."])(
  "a title is the first paragraph of %j",
  (error) => expect(titleOf({ type: "resolution", payload: { error, fix: "Round last." } })).toBe("Totals are wrong"),
);
