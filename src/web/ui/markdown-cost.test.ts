import { expect, test } from "vitest";
import { LIMITS } from "../../protocol/values.ts";
import { isTooCostlyToFormat } from "./markdown-cost.ts";

const filled = (unit, length = LIMITS.messageCharacters) => unit.repeat(length / unit.length);

test.each(["]", "*a_ ", ">", "- ", "- a\n", "- a\n\n", "- a\r", "www.a_", "![[]()", "|a|\n"])(
  "%j over and over is shown plain",
  (unit) => {
    expect(isTooCostlyToFormat(filled(unit, 16_000))).toBe(true);
  },
);

test("the longest ordinary answers are formatted", () => {
  const section =
    "## Step\n\nCall `retry_delay` with **care**, and see [the guide](https://example.com/a_b) before you change anything in it.\n\n- one thing to check first\n- another\n\n";
  expect(isTooCostlyToFormat(filled(section, 50_000))).toBe(false);
  expect(isTooCostlyToFormat(`\`\`\`ts\n${"const total_cost = items[0] * 2;\n".repeat(600)}\`\`\``)).toBe(false);
});
