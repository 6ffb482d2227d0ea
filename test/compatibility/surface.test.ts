import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { expectGeneratedPage } from "../../src/tools/generated-page.fixture.ts";
import { everyCommand, schemaFacts, surfaces } from "./surface.ts";

const factsIn = (file) => readFileSync(file, "utf8").split("\n").filter(Boolean);

test.each(Object.keys(surfaces))(
  "every released fact about the %s still holds, and new ones are recorded",
  async (name) => {
    const file = join(import.meta.dirname, "released", `${name}.txt`);
    const current = new Set(await surfaces[name]());
    const released = new Set(factsIn(file));
    expect(
      [...released].filter((fact) => !current.has(fact)),
      "A program may rely on these",
    ).toEqual([]);
    const added = [...current].filter((fact) => !released.has(fact)).sort();
    const record = join(import.meta.dirname, "unreleased", `${name}.txt`);
    if (process.env.CANON_UPDATE_DOCS) writeFileSync(record, added.map((fact) => `${fact}\n`).join(""));
    expect(added, "Record these with CANON_UPDATE_DOCS=1").toEqual(factsIn(record));
  },
);

test("a field or a choice that goes, and an input that becomes required, each lose a fact", () => {
  const facts = (shape) => schemaFacts("body", z.toJSONSchema(z.object(shape), { io: "input" }), true);
  const shape = { mode: z.enum(["a", "b"]), note: z.string().optional() };
  const lost = (changed) => facts(shape).filter((fact) => !facts(changed).includes(fact));
  expect(lost({ ...shape, more: z.number().optional() })).toEqual([]);
  expect(lost({ mode: shape.mode })).toEqual(["body.note: string"]);
  expect(lost({ ...shape, mode: z.enum(["a"]) })).toEqual(["body.mode = b"]);
  expect(lost({ ...shape, more: z.number() })).toEqual(["body requires only [mode]"]);
});

test("the command reference is current", async () => {
  const cell = (text) => text.replaceAll("|", "\\|").replace(/\s+/g, " ");
  const common = new Set(["--json", "--demo"]);
  const sections = (await everyCommand()).map(([words, command]) => {
    const given = command.registeredArguments.map((each) => (each.required ? `<${each.name()}>` : `[${each.name()}]`));
    const options = command.options.filter(({ hidden }) => !hidden);
    const brief = options.filter(({ long }) => common.has(long)).map(({ long }) => `[${long}]`);
    const rows = options
      .filter(({ long }) => !common.has(long))
      .map(
        (option) =>
          `| \`${cell(option.flags)}\` | ${cell(command.createHelp().optionDescription(option).replace(" (default: [])", ""))} |`,
      );
    const table = rows.length > 0 ? ["| Flag | Meaning |", "|---|---|", ...rows].join("\n") : [];
    const heading = `${"#".repeat(Math.min(words.split(" ").length, 3))} \`${[words, ...given, ...brief].join(" ")}\``;
    return [heading, command.description() || command.summary(), table].flat().join("\n\n");
  });
  const notice = "<!-- Generated from the commands. To refresh it, run the tests with CANON_UPDATE_DOCS=1. -->";
  const introduction = "Logs go to stderr. The exit status is 0 when done, 1 on a failure and 2 for wrong usage.";
  expectGeneratedPage("docs/commands.md", `${["# Commands", notice, introduction, ...sections].join("\n\n")}\n`);
});
