import { createPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { about, asMessage } from "./comment.ts";
import { changedWords, paired, rowsOf } from "./diff-rows.ts";

const text = (lines) => lines.map((line) => `${line}\n`).join("");
const diffOf = (before, after) => ({
  patch: createPatch("f", text(before), text(after), "", "", { context: 3 }),
  truncated: false,
});

test("however far its gaps are opened, a diff's rows are the two files' lines under their own numbers", () => {
  const fates = fc.array(fc.constantFrom(...Array(12).fill("same"), "old", "new"), {
    minLength: 1,
    maxLength: 80,
    size: "max",
  });
  const property = fc.property(fates, fc.constantFrom(0, 2, 100), (each, reach) => {
    const side = (other) => each.flatMap((fate, at) => (fate === other ? [] : `-- line ${at}`));
    const [before, after] = [side("new"), side("old")];
    fc.pre(each.some((fate) => fate !== "same"));
    const rows = rowsOf(diffOf(before, after), after, Array(80).fill(reach));
    const columns = paired(rows).flatMap((row) => (row.kind === "gap" ? Array(row.count).fill(row) : row));
    for (const [column, number, lines] of [
      ["left", "old", before],
      ["right", "new", after],
    ]) {
      const shown = columns.filter((row) => row.kind === "gap" || row[column]).map((row) => row[column]);
      expect(shown).toHaveLength(lines.length);
      for (const [at, line] of shown.entries())
        if (line || reach === 100) expect(line).toMatchObject({ text: lines[at], [number]: at + 1 });
    }
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test("words are marked in a line that was edited, and not in one that was replaced", () => {
  const rows = rowsOf(diffOf(["const total = sum(items);", "alpha"], ["const total = sum(lines);", "beta gamma"]));
  const marked = [...changedWords(rows)].map(([line, ranges]) => ranges.map((range) => line.text.slice(...range)));
  expect(marked).toEqual([["items"], ["lines"]]);
});

test("a message gives each comment's file, lines and code, in a fence that the code cannot close", () => {
  const [same, removed, added] = rowsOf(diffOf(["a", "old"], ["a", "```"]));
  const comments = [
    { path: "a.md", text: "Why?", ...about([same, removed, added]) },
    { path: "b.md", text: "Keep it. ", ...about([removed]) },
  ];
  expect(asMessage(comments, "Then test.")).toBe(
    "2 comments on the changes. Then test.\n\n`a.md`, lines 1-2:\n````diff\n a\n-old\n+```\n````\nWhy?\n\n`b.md`, removed line 2:\n```diff\n-old\n```\nKeep it.",
  );
});
