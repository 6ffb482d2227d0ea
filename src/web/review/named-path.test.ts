import { expect, test } from "vitest";
import { linkPaths, namedPath } from "./named-path.ts";

test.each([
  ["src/cart.ts", { path: "src/cart.ts" }],
  ["./cart.ts:12:5", { path: "cart.ts", line: 12 }],
  ["/home/o/app/[id]/page.tsx#L3-L9", { path: "/home/o/app/[id]/page.tsx", line: 3 }],
  ["user.name", undefined],
  ["https://a.example/b.html", undefined],
  ["//a.example/b.html", undefined],
  ["npm run x.js", undefined],
  ["1/2.5", undefined],
])("%s names %j", (word, named) => {
  expect(namedPath(word)).toEqual(named);
});

test("in prose, only a word with a folder or a line becomes a link", () => {
  const paragraph = {
    type: "paragraph",
    children: [{ type: "text", value: "Node.js and/or (src/a.ts), then b.py:3." }],
  };
  linkPaths(paragraph);
  expect(paragraph.children.map(({ url, value }) => (url ? `<${url}>` : value)).join("")).toBe(
    "Node.js and/or (<src/a.ts>), then <b.py:3>.",
  );
});
