import fc from "fast-check";
import { expect, test } from "vitest";
import { piecesOf, plainText } from "./ansi.ts";

test("colours and weight are kept, and a background becomes the text's colour", () => {
  expect(piecesOf("\x1b[41m\x1b[1m FAIL \x1b[22m\x1b[49m a.ts \x1b[32mok\x1b[39m")).toMatchObject([
    { text: " FAIL ", colour: "red", bold: true },
    { text: " a.ts ", colour: undefined, bold: false },
    { text: "ok", colour: "green" },
  ]);
});

test.each([
  ["10%\r50%\r100%\ndone\r\n", "100%\ndone\n"],
  ["\x1b[2K\x1b[1Gcleared\x1b[?25h", "cleared"],
  ["\x1b]8;;javascript:x\x07link\x1b]8;;\x07", "link"],
  ["cut\x1b[3\nshort\x1b", "cut\nshort"],
  ["<img src=x> &amp;", "<img src=x> &amp;"],
])("%j reads as %j", (output, shown) => expect(plainText(output)).toBe(shown));

test("no style loses a character of the text", () => {
  const styled = fc.tuple(fc.integer({ min: 0, max: 107 }), fc.stringMatching(/^[ -~]*$/));
  fc.assert(
    fc.property(fc.array(styled), (runs) => {
      const output = runs.map(([code, text]) => `\x1b[${code}m${text}`).join("");
      expect(plainText(output)).toBe(runs.map(([, text]) => text).join(""));
    }),
    { seed: 1 },
  );
});
