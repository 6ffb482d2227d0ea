import fc from "fast-check";
import { expect, test } from "vitest";
import { readCall } from "./calls.ts";
import { readResult } from "./results.ts";

const image = { type: "image", source: { media_type: "image/png", data: "AAAA" } };
const svg = { type: "image", source: { media_type: "image/svg+xml", data: "AAAA" } };
const large = { stdout: "start", persistedOutputPath: "/out" };

test.each([
  ["a long output names its file", "Bash", {}, "preview", large, { output: "start", outputFile: "/out", exitCode: 0 }],
  ["no other tool can name one", "mcp__a__b", {}, "said", large, { output: "said" }],
  [
    "a job has no exit code yet",
    "Bash",
    {},
    "",
    { stdout: "", backgroundTaskId: "1" },
    { amount: "in the background" },
  ],
  ["part of a file", "Read", {}, "text", { file: { numLines: 5, totalLines: 90 } }, { amount: "5 of 90 lines" }],
  ["an image", "Read", {}, [image], undefined, { image: { type: "image/png", base64: "AAAA" } }],
  ["an image that could hold a script", "Read", {}, [svg], undefined, {}],
  ["a report", "Agent", {}, "with ids", { content: [{ type: "text", text: "Found." }] }, { report: "Found." }],
  ["a new file", "Write", { content: "a\nb\n" }, "", undefined, { hunks: "@@ -0,0 +1,2 @@\n+a\n+b\n" }],
  [
    "a subagent's edit",
    "Edit",
    { old_string: "a", new_string: "b" },
    "",
    undefined,
    { hunks: "@@ -1,1 +1,1 @@\n-a\n+b\n" },
  ],
])("%s", (_, name, input, told, structured, result) => {
  expect(readResult(readCall(name, input), false, told, structured)).toEqual(result);
});

test("a result of any shape is read without throwing, and a failure keeps its words", () => {
  const name = fc.constantFrom("Bash", "Read", "Edit", "Write", "Grep", "Agent", "mcp__a__b");
  fc.assert(
    fc.property(name, fc.jsonValue(), fc.jsonValue(), fc.string(), (name, told, structured, words) => {
      readResult(readCall(name, {}), false, told, structured);
      expect(readResult(readCall(name, {}), true, `No: ${words}.`, structured).output).toBe(`No: ${words}.`);
    }),
    { seed: 16 },
  );
});
