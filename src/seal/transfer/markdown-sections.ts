import { Lexer } from "marked";
import { parseDocument, visit } from "yaml";
import { z } from "zod";
import { QuestionsSchema, RepositorySchema } from "../documents/lesson.ts";
import { describeIssues } from "../envelope/envelope.ts";
import { SealError } from "../seal-error.ts";

export interface Section {
  /** Its own heading comes last. There is none for text above the first heading. */
  headings: string[];
  text: string;
  line: number;
}

const FRONT_MATTER = /^\s*---[ \t]*\n((?:#.*\n|\n)*["']?[\w-]+["']?:[\s\S]*?\n|)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const word = z.coerce.string().trim();
const listOr = (split: (text: string) => string[]) => z.union([z.string().transform(split), z.array(word)]);

const FrontMatter = z
  .looseObject({
    title: word,
    name: word,
    tags: listOr((text) => text.split(",").map((tag) => tag.trim())),
    questions: listOr((text) => [text]).pipe(QuestionsSchema),
    repository: word.toLowerCase().pipe(RepositorySchema),
    general: z.union([z.boolean(), z.stringbool()]),
  })
  .partial();
export type FrontMatter = z.infer<typeof FrontMatter>;

/** Splits a file at its headings, leaving out those with nothing under them. */
export function readMarkdown(file: string): { frontMatter: FrontMatter; sections: Section[] } {
  const source = file.replace(/\r\n?/g, "\n");
  const [head = "", yaml = ""] = FRONT_MATTER.exec(source) ?? [];
  const frontMatter = frontMatterIn(yaml);
  const above: { depth: number; text: string }[] = [];
  const sections: Section[] = [];
  let open: Omit<Section, "text"> = { headings: [], line: linesIn(head) + 1 };
  let [start, searched, line] = [head.length, head.length, open.line];
  for (const token of new Lexer().blockTokens(source.slice(head.length))) {
    // The lexer drops some text, such as a link's definition, so sections are cut from the source and not from tokens.
    const raw = token.raw.trimEnd();
    const at = source.indexOf(raw, searched);
    if (at < 0) continue;
    line += linesIn(source.slice(searched, at));
    searched = at + raw.length;
    if (token.type === "heading") {
      sections.push({ ...open, text: source.slice(start, at) });
      while ((above.at(-1)?.depth ?? 0) >= token.depth) above.pop();
      above.push({ depth: token.depth, text: token.text.replace(/\s+/g, " ") });
      open = { headings: above.map(({ text }) => text).filter(Boolean), line };
      start = searched;
    }
    line += linesIn(raw);
  }
  sections.push({ ...open, text: source.slice(start) });
  const tidied = sections.map((section) => ({ ...section, text: section.text.replace(/^\s*\n/, "").trimEnd() }));
  return { frontMatter, sections: tidied.filter(({ text }) => /[\p{L}\p{N}]/u.test(text)) };
}

function frontMatterIn(yaml: string): FrontMatter {
  const document = parseDocument(yaml);
  const [error] = document.errors;
  visit(document, {
    Alias() {
      throw refusal("uses an alias. Write the value out, or quote a value that begins with *.");
    },
  });
  // The parser's message quotes the line, which may hold a secret.
  if (error) throw refusal(`is not YAML, at its line ${error.linePos?.[0].line}. Quote a value that holds ": ".`);
  const given = Object.entries(document.toJS() ?? {}).filter(([, value]) => value !== null);
  const fields = FrontMatter.safeParse(Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value])));
  if (!fields.success) throw refusal(`does not fit. ${describeIssues(fields.error)}`);
  return fields.data;
}

function refusal(fault: string): SealError {
  return new SealError("invalid_front_matter", `Its front matter ${fault}`);
}

function linesIn(text: string): number {
  return text.split("\n").length - 1;
}
