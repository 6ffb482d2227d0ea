import { expect, test } from "vitest";
import { entriesOf } from "./entries.ts";

const call = (kind, label, more) => ({ kind: "tool", tool: { kind }, label, state: "done", ...more });
const labels = (parts) => entriesOf(parts).map(({ part, label }) => label ?? part.label);
const reads = (...names) => names.map((name) => call("read", name));

test("a run of reads and searches folds, and counts each file once", () => {
  expect(labels([...reads("a", "b", "a"), call("search", "x"), call("edit", "a"), ...reads("c", "d")])).toEqual([
    "Read 2 files, searched once",
    "a",
    "c",
    "d",
  ]);
});

test.each([{ state: "failed" }, { state: "running" }, { cardId: "card" }])("a read with %j keeps its row", (more) => {
  expect(labels([...reads("a", "b", "c"), call("read", "d", more)])).toEqual(["Read 3 files", "d"]);
});
