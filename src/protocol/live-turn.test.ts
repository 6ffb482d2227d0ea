import fc from "fast-check";
import { expect, test } from "vitest";
import { applyUpdate, diffSteps } from "./live-turn.ts";

const step = fc.oneof(
  fc.record({ kind: fc.constant("text"), text: fc.string({ unit: fc.constantFrom("a", "b"), maxLength: 4 }) }),
  fc.record({
    kind: fc.constant("tool"),
    tool: fc.constant("Read"),
    label: fc.string(),
    state: fc.constantFrom("running", "done"),
  }),
);
const steps = fc.array(step, { maxLength: 5 });

test("an update turns what was sent into what is there, and a whole picture mends whatever was missed", () => {
  const property = fc.property(steps, steps, steps, (sent, current, missed) => {
    expect(applyUpdate(sent, diffSteps(sent, current))).toEqual(current);
    expect(applyUpdate(applyUpdate(missed, diffSteps(sent, current)), diffSteps([], current))).toEqual(current);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
