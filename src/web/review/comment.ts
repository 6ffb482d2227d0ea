import { z } from "zod";
import { counted } from "../ui/words.ts";
import { keyOf, type Line } from "./diff-rows.ts";

const MAX_QUOTED_LINES = 40;
const MAX_QUOTED_LINE_CHARACTERS = 300;

export const lineComment = z.object({
  id: z.string(),
  path: z.string(),
  /** Of the diff that it was written on. */
  version: z.string(),
  /** The keys of its first and last line. */
  from: z.string(),
  to: z.string(),
  /** "line 4", "removed lines 7-9". */
  place: z.string(),
  quote: z.string(),
  text: z.string(),
});
export type LineComment = z.infer<typeof lineComment>;

const SIGNS = { added: "+", removed: "-", same: " " };

/** What a comment keeps of the lines that it is about, so that it stands even if they change. */
export function about(lines: [Line, ...Line[]]): Pick<LineComment, "from" | "to" | "place" | "quote"> {
  const present = lines.flatMap((line) => line.new ?? []);
  const numbers = present.length > 0 ? present : lines.flatMap((line) => line.old ?? []);
  const span = numbers.length > 1 ? `lines ${numbers[0]}-${numbers.at(-1)}` : `line ${numbers[0]}`;
  const quoted = lines.slice(0, MAX_QUOTED_LINES).map(({ kind, text }) => {
    return (
      SIGNS[kind] + text.replace(/\r$/, "").slice(0, MAX_QUOTED_LINE_CHARACTERS).toWellFormed().replaceAll("\0", "")
    );
  });
  const more = lines.length > quoted.length ? [`… and ${counted(lines.length - quoted.length, "more line")}`] : [];
  return {
    from: keyOf(lines[0]),
    to: keyOf(lines.at(-1) ?? lines[0]),
    place: present.length > 0 ? span : `removed ${span}`,
    quote: [...quoted, ...more].join("\n"),
  };
}

/** One message that gives each comment's file, lines and code. */
export function asMessage(comments: LineComment[], note: string): string {
  const each = comments.map(({ path, place, quote, text }) => {
    const fence = "`".repeat(Math.max(2, ...(quote.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
    return `\`${path.replace(/[`\p{Cc}]/gu, "?")}\`, ${place}:\n${fence}diff\n${quote}\n${fence}\n${text.trim()}`;
  });
  return [`${counted(comments.length, "comment")} on the changes. ${note}`.trim(), ...each].join("\n\n");
}
