import fc from "fast-check";
import { expect, test } from "vitest";
import { fold, matchesIn, searchTerms } from "./search.ts";

test.each([
  ["Café  Bar", ["cafe", "bar"]],
  ['"retry  delay" jitter', ["retry delay", "jitter"]],
  ["“retry delay”", ["retry delay"]],
  ['"still typ', ["still typ"]],
  ['a 5" nail', ["a", '5"', "nail"]],
  ['""', ['""']],
])("the terms of %j", (query, terms) => {
  expect(searchTerms(query)).toEqual(terms);
});

test.each([
  ["Le Café ferme", "cafe", ["Café"]],
  ["Le Cafe\u0301 ferme", "CAFÉ", ["Cafe\u0301"]],
  ["Straße 🙂 ﬁle", "file strasse", ["Straße", "ﬁle"]],
  ["retry\ndelay, delay", '"retry delay"', ["retry\ndelay"]],
  ["a.b axb", "a.b", ["a.b"]],
])("in %j, %j is found", (text, query, found) => {
  expect(matchesIn(text, query).map((range) => text.slice(...range))).toEqual(found);
});

test("a word that the hub would find in a text is found there, and each match holds it", () => {
  const letters = ["a", "É", "e\u0301", "ß", "s", "Σ", "ς", "🙂", "ﬁ", "(", "한"];
  const text = fc.string({ unit: fc.constantFrom(...letters, " ") });
  const word = fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 2 });
  fc.assert(
    fc.property(text, word, (said, sought) => {
      const matches = matchesIn(said, sought);
      expect(matches.length > 0).toBe(fold(said).includes(fold(sought)));
      for (const range of matches) expect(fold(said.slice(...range))).toContain(fold(sought));
    }),
    { seed: 1, numRuns: 300 },
  );
});
