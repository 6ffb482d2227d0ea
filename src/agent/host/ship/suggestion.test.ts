import { expect, test } from "vitest";
import { asSubject } from "./suggestion.ts";

test.each([
  ["Can you add a dark theme? Use the palette.", "Add a dark theme"],
  ["@claude ok, now fix the rounding in cart.ts please", "Fix the rounding in cart.ts"],
  ["rename User to Account\n\nEverywhere.", "Rename User to Account"],
  ["Why does the build fail?", undefined],
  ["fix it", undefined],
  [`Add ${"very ".repeat(20)}long names`, undefined],
])("%j suggests %j", (request, subject) => {
  expect(asSubject(request)).toBe(subject);
});
