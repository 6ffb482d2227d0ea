import { expect, test } from "vitest";
import { z } from "zod";
import { validate } from "./read-request.ts";

test.each([
  [z.array(z.number()).max(2), [1, 2, 3], "value must have at most 2 items."],
  [z.string().min(1), "", "value must have at least 1 character."],
  [z.number().max(1440), 2000, "value must be at most 1,440."],
  [z.number().positive(), 0, "value must be more than 0."],
  [z.string().max(1, "is far too long"), "ab", "value is far too long."],
])("a bound that is passed is put in words: %#", (schema, value, message) => {
  expect(() => validate(z.object({ value: schema }), { value })).toThrow(message);
});
