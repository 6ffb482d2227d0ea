import fc from "fast-check";
import { expect, test } from "vitest";
import { typedPieces } from "./typed-pieces.ts";

test.each([
  "__init__.py",
  "a*b*c and 2**8",
  'Traceback:\n  File "a.py", line 1, in <module>\n    main()\n\tKeyError',
  "# a comment\n- 1\n> 2\n1. x\n---",
  "C:\\new\\_dir &amp; table[0](x) [a](javascript:b)",
  "me@example.com @scope/name it`s",
])("%j stays as it was typed", (text) => {
  expect(typedPieces(text)).toEqual([{ kind: "text", text }]);
});

test.each([
  ["run `a*b` now", ["text run ", "code a*b", "text  now"]],
  ["``a ` b``", ["code a ` b"]],
  ["See:\n```py\n  x = `1`\n```\nok", ["text See:", "fence   x = `1`", "text ok"]],
  ["```\nnever closed", ["fence never closed"]],
  ["```\nclosed on its line```\nok", ["fence closed on its line", "text ok"]],
  ["````\n```\n````", ["fence ```"]],
  ["(https://a.example/__b__(c)).", ["text (", "link https://a.example/__b__(c)", "text )."]],
  ["[the guide](https://a.example/)", ["link the guide"]],
  ["ask @tom.", ["text ask ", "mention @tom", "text ."]],
])("in %j, something is marked", (text, expected) => {
  expect(typedPieces(text).map((piece) => `${piece.kind} ${piece.text}`)).toEqual(expected);
});

test("nothing is lost but backticks and the line ends around a fence", () => {
  const unit = fc.constantFrom("`", "```", "\n", " ", "*", "_", "a", "@b", "https://c.d", "(", ")", "\\", "#");
  const bare = (text) => text.replace(/[`\s]/g, "");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
      const shown = typedPieces(text).map((piece) => (piece.language ?? "") + piece.text);
      expect(bare(shown.join(""))).toBe(bare(text));
      if (!text.includes("`")) expect(shown.join("")).toBe(text);
    }),
    { seed: 1, numRuns: 500 },
  );
});
