import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readCall, TOOLS } from "./calls.ts";

const names = Object.values(TOOLS).flat();
const own = [{ name: "canon", tools: [{ name: "react" }] }];

test.each([
  ["mcp__canon__react", { kind: "verb", title: "react" }],
  ["mcp__canon__planted", { kind: "other", title: "canon planted" }],
  ["mcp__canon__x__react", { kind: "other" }],
  ["constructor", { kind: "other", paths: [] }],
])("only a tool that Canon serves is a verb: %s", (name, shape) => {
  expect(readCall(name, {}, own)).toMatchObject(shape);
});

test.each([
  ["Bash", { command: "ls" }],
  ["Write", { file_path: "a", content: "" }],
  ["Edit", { file_path: "a", old_string: "x", new_string: "y" }],
])("%s with a field that we do not know is not understood", (name, input) => {
  expect([input, { ...input, novel: true }].map((each) => readCall(name, each).understood)).toEqual([true, false]);
});

test("whatever a model sends, a file tool names some path, and reading the call does not throw", () => {
  const field = fc.constantFrom("file_path", "path", "notebook_path", "pattern", "command", "old_string", "questions");
  const value = fc.oneof(fc.jsonValue(), fc.constant({ toString: 1 }));
  const property = fc.property(fc.constantFrom(...names), fc.dictionary(field, value), (name, input) => {
    const { kind, paths } = readCall(name, input);
    expect(paths).toEqual(["read", "search", "edit"].includes(kind) ? [expect.any(String)] : []);
  });
  fc.assert(property);
});

test("no file outside runtime/ and channel mode names one of Claude Code's tools", () => {
  const source = join(import.meta.dirname, "../..");
  // These are also plain words, which labels use.
  const telling = names.filter((name) => !["Read", "Edit", "Write", "Agent", "Task", "TaskList"].includes(name));
  const naming = new RegExp(`\\b(${telling.join("|")})\\b|mcp__`);
  const files = readdirSync(source, { recursive: true }).filter(
    (file) => /\.tsx?$/.test(file) && !/^(runtime|agent\/channel)\/|\.(test|fixture)\./.test(file),
  );
  expect(files.filter((file) => naming.test(readFileSync(join(source, file), "utf8")))).toEqual([]);
});
