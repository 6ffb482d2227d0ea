import { expect, test } from "vitest";
import { snippet } from "./snippet.ts";

test("a snippet shows a match far into a message, though its accents differ", () => {
  const [before, match, after] = snippet(`${"word ".repeat(100)}Zoë's résumé is here`, "resume");
  expect([before[0], match, after]).toEqual(["…", "résumé", " is here"]);
});
