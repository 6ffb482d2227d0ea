import { expect, test } from "vitest";
import { inPlainWords, unmarked } from "./words.ts";

test.each([
  ["setup.fields.0.label is empty.", "The label of field 1 is empty."],
  ["change.text is empty. title is empty.", "The text is empty. The title is empty."],
  ["setup.fields.2.options.0: Invalid input.", "Option 1 of field 3: Invalid input."],
  ["setup.fields.0.options must have at most 100 items.", "The options of field 1 must have at most 100 items."],
  ["schedule.timeZone must be a time zone.", "The time zone must be a time zone."],
])("a refusal of %j names no internal path", (message, shown) => {
  expect(inPlainWords({ code: "invalid_request", message })).toBe(shown);
});

test.each([
  ["invalid_request", "logo.png is not a PNG, JPEG, GIF or WebP image."],
  ["invalid_request", "That time has passed."],
  ["conflict", "main is empty."],
])("any other error is left alone: %s, %j", (code, message) => {
  expect(inPlainWords({ code, message })).toBe(message);
});

test("an excerpt loses Markdown's marks only if an agent wrote it", () => {
  expect(unmarked("# 2**8", { kind: "person" })).toBe("# 2**8");
  expect(unmarked("**Done**", { kind: "agent" })).toBe("Done");
});
