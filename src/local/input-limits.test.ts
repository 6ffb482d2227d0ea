import fc from "fast-check";
import { expect, test } from "vitest";
import { measureJson } from "./input-limits.ts";

function measured(value) {
  if (typeof value !== "object" || value === null) return { depth: 0, items: 0 };
  const inner = Object.values(value).map(measured);
  return {
    depth: 1 + Math.max(0, ...inner.map(({ depth }) => depth)),
    items: inner.reduce((sum, { items }) => sum + items, Math.max(1, inner.length)),
  };
}

test("the text of any JSON measures the same as its value, whatever its strings hold", () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'\\"[]{},a') });
  const values = fc.array(fc.oneof(awkward, fc.jsonValue()));
  fc.assert(fc.property(values, (value) => void expect(measureJson(JSON.stringify(value))).toEqual(measured(value))));
});
