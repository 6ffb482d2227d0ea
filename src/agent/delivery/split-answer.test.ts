import fc from "fast-check";
import { expect, test } from "vitest";
import { splitAnswer } from "./split-answer.ts";

const line = fc
  .string({ unit: fc.constantFrom("a", "é", " ", "😀"), minLength: 1, maxLength: 60 })
  .map((text) => `x${text}\n`);
const code = fc
  .tuple(
    fc.constantFrom("```", "~~~", "````"),
    fc.array(fc.oneof(line, fc.constantFrom("\n", "``\n")), { maxLength: 8 }),
  )
  .map(([marks, lines]) => `${marks}js\n${lines.join("")}${marks}\n`);

test("the parts are the answer, and each code block is whole in one of them", () => {
  const property = fc.property(fc.array(fc.oneof(line, code)), fc.integer({ min: 20, max: 300 }), (blocks, size) => {
    const parts = splitAnswer(blocks.join(""), size);
    expect(parts.join("").replace(/\s/g, "")).toBe(blocks.join("").replace(/\s/g, ""));
    for (const block of blocks.filter((each) => !each.startsWith("x")))
      expect(parts.some((part) => part.includes(block))).toBe(true);
    for (const part of parts) expect(part).not.toMatch(/\p{Surrogate}/u);
    for (const part of parts.filter((each) => each.length > size)) expect(blocks).toContain(part);
  });
  fc.assert(property, { seed: 1 });
});

test("a block too long for any message is fenced again in each part", () => {
  const lines = Array.from({ length: 100 }, (_, n) => `line ${n}\n`);
  const parts = splitAnswer(`\`\`\`sh\n${lines.join("")}\`\`\``, 50, 200);
  expect(parts.every((part) => part.length <= 200)).toBe(true);
  expect(parts.map((part) => /^```sh\n(.*)```\n$/s.exec(part)[1]).join("")).toBe(lines.join(""));
});
