import fc from "fast-check";
import { expect, test } from "vitest";
import { bestMatches } from "./fuzzy.ts";

const PATHS = [
  "docs/cart-notes.md",
  "src/cart/index.ts",
  "src/cart.ts",
  "src/chart.ts",
  "test/cart.test.ts",
  "src/web/RoomHeader.tsx",
];

test.each([
  ["cart.ts", "src/cart.ts"],
  ["cart", "src/cart.ts"],
  ["cart test", "test/cart.test.ts"],
  ["cart/ind", "src/cart/index.ts"],
  ["rmhead", "src/web/RoomHeader.tsx"],
  ["docs/", "docs/cart-notes.md"],
])("%s finds %s first", (query, path) => {
  expect(bestMatches(PATHS, query)[0]).toBe(path);
});

test("a path is found exactly when it has the letters in order", () => {
  const word = fc.string({ unit: fc.constantFrom("a", "b", "/"), maxLength: 8 });
  const property = fc.property(word, word, (path, query) => {
    expect(bestMatches([path], query)).toEqual(new RegExp([...query].join(".*")).test(path) ? [path] : []);
  });
  fc.assert(property, { seed: 1, numRuns: 1_000 });
});
