import fc from "fast-check";
import { expect, test } from "vitest";
import { readMarkdown } from "./markdown-sections.ts";

const FILE =
  "---\nTags: a, b\n---\nIntro\n\n# Top\n\n## Build ##\n```sh\n# not a heading\n```\n\n[x]: http://localhost\n\nStyle\n-----\n- Tabs\n";

test.each(Object.entries({ LF: FILE, CRLF: FILE.replaceAll("\n", "\r\n"), CR: FILE.replaceAll("\n", "\r") }))(
  "a file with %s",
  (_, file) => {
    expect(readMarkdown(file)).toEqual({
      frontMatter: { tags: ["a", "b"] },
      sections: [
        { headings: [], text: "Intro", line: 4 },
        { headings: ["Top", "Build"], text: "```sh\n# not a heading\n```\n\n[x]: http://localhost", line: 8 },
        { headings: ["Top", "Style"], text: "- Tabs", line: 15 },
      ],
    });
  },
);

test.each(["a: b: c", "globs: *.ts", "questions: {a: 1}", "general: perhaps"])(
  "front matter of %s is refused",
  (line) => {
    expect(() => readMarkdown(`---\n${line}\n---\nText`)).toThrow(/front matter/);
  },
);

test("every heading starts a section, and no text under one is lost", () => {
  const blocks = [
    "Words",
    "- item\n\t- inner",
    "```\n# code\n```",
    "> # quoted",
    "[a]: /b",
    "| a |\n|---|\n| b |",
    "    # indented",
    "<!-- c -->",
  ];
  const section = fc.record({
    depth: fc.integer({ min: 1, max: 6 }),
    body: fc.array(fc.constantFrom(...blocks), { minLength: 1 }),
  });
  const splitting = fc.property(fc.array(section), (sections) => {
    const texts = sections.map(({ body }) => body.join("\n\n"));
    const file = sections.map(({ depth }, at) => `${"#".repeat(depth)} code\n\n${texts[at]}\n\n`).join("");
    expect(readMarkdown(file).sections.map(({ text }) => text)).toEqual(texts);
  });
  fc.assert(splitting, { seed: 1, numRuns: 300 });
});
