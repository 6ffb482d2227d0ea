import fc from "fast-check";
import { expect, test } from "vitest";
import { changedParts, mergeParts, RECORD_LIMITS } from "../../../protocol/parts.ts";
import { TurnRecorder } from "./turn-recorder.ts";

const words = fc.string({ unit: fc.constantFrom("a", " ", "\n", "\0", "\ud83d", "😀"), maxLength: 250, size: "max" });
const id = fc.constantFrom("a", "b", "c");
const call = fc.record({
  kind: fc.constantFrom("command", "edit", "subagent", "result", "bookkeeping"),
  title: words,
  subject: words,
  paths: fc.constant([]),
  input: fc.constant({}),
});
const of = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), ...fields });
const happening = fc.oneof(
  ...["text-started", "text-dropped", "compacted", "wait-ended", "sent", "sent, reply lost"].map((kind) => of(kind)),
  ...["text", "thinking"].map((kind) => of(kind, { text: words })),
  of("waiting", { cause: fc.constant("overloaded"), until: fc.constant(new Date(0)) }),
  of("tasks", { tasks: fc.array(fc.record({ text: words, state: fc.constant("pending") })) }),
  of("tool-started", { id, call, parentId: fc.option(id, { nil: undefined }) }),
  of("tool-output", { id, output: words }),
  of("tool-ended", { id, failed: fc.boolean(), result: fc.record({ hunks: words }, { requiredKeys: [] }) }),
);

test("whatever happens, the hub can store each report and ends up with the whole record, with nothing left running", () => {
  fc.assert(
    fc.property(fc.array(happening, { maxLength: 40, size: "max" }), fc.boolean(), (happenings, answered) => {
      const recorder = new TurnRecorder("/project", () => true);
      const { outline } = recorder;
      const reports = [];
      for (const each of happenings) {
        if (!each.kind.startsWith("sent")) recorder.hear(each);
        else {
          if (each.kind === "sent") outline.acknowledge(reports.at(-1) ?? []);
          reports.push(outline.unsent());
        }
      }
      recorder.close(answered);
      const lastFirst = [...reports, outline.unsent()].reverse().map((report) => changedParts.parse(report));
      expect(lastFirst.reduce(mergeParts, [])).toEqual(outline.parts);
      expect(outline.parts.filter(({ state }) => state === "running")).toEqual([]);
    }),
    { seed: 16 },
  );
});

test("a record that is full says so in its last part", () => {
  const recorder = new TurnRecorder("/project", () => true);
  for (let count = 0; count < RECORD_LIMITS.parts + 5; count++) recorder.note("A step");
  expect(recorder.outline.parts).toHaveLength(RECORD_LIMITS.parts);
  expect(recorder.outline.parts.at(-1).label).toMatch(/full/);
});
