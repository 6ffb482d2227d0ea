import { createPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffFiles } from "./diff-files.ts";

test("no line can hide by looking like part of a diff, and each has its true number", () => {
  const file = fc.array(fc.constantFrom("a", "b", "", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ note", "diff --git a b"), {
    minLength: 1,
  });
  fc.assert(
    fc.property(file, file, (before, after) => {
      fc.pre(before.join("\n") !== after.join("\n"));
      const patch = createPatch("f", `${before.join("\n")}\n`, `${after.join("\n")}\n`, "", "", { context: 100 });
      const [{ lines }, ...others] = diffFiles(patch);
      expect(others).toEqual([]);
      expect(lines.filter(({ kind }) => kind !== "added").map(({ text }) => text)).toEqual(before);
      expect(lines.filter(({ kind }) => kind !== "removed").map(({ number, text }) => [number, text])).toEqual(
        after.map((text, index) => [index + 1, text]),
      );
    }),
    { seed: 1 },
  );
});

test("files that git changes without a hunk are still listed", () => {
  const patch = [
    "diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755",
    "diff --git a/old.txt b/new.txt\nsimilarity index 100%\nrename from old.txt\nrename to new.txt",
    "diff --git a/a.png b/a.png\nnew file mode 100644\nindex 0000000..1111111\nBinary files /dev/null and b/a.png differ\n",
  ].join("\n");
  expect(diffFiles(patch).map(({ path, lines }) => [path, ...lines.map(({ text }) => text)])).toEqual([
    ["run.sh", "Mode 100644 → 100755"],
    ["old.txt → new.txt"],
    ["a.png", "New file", "Binary file"],
  ]);
});

test.each(["--- a\n+++ b\n@@ -1,9 +1,9 @@\n-cut\n+sho", "not a patch"])("%j is left to be shown as text", (patch) => {
  expect(diffFiles(patch)).toBeUndefined();
});
