import type { Draft } from "../envelope/envelope.ts";
import { STOP_WORDS } from "../resolver/stop-words.ts";
import { SealError } from "../seal-error.ts";
import { clip } from "./text.ts";

const TITLE_LENGTH = 100;
const MAX_TAGS = 5;

/** Makes a knowledge document of plain text, titled by its first line and tagged with its commonest words. */
export function noteDraft(content: string): Draft {
  const body = content.replace(/\r\n?/g, "\n").trim();
  if (!body) throw new SealError("invalid_payload", "There is nothing to remember: the content is empty.");
  const tags = commonestWords(body);
  return { type: "knowledge", payload: { title: titleFor(body), body, subject: tags[0], tags, ambient: true } };
}

function titleFor(body: string): string {
  const line = body.split("\n").find((each) => /[\p{L}\p{N}]/u.test(each) && !each.startsWith("```")) ?? body;
  const plain = line.replace(/^\s*(?:#+|[-*>])\s+/, "").trim();
  if (plain.length <= TITLE_LENGTH) return plain;
  const start = clip(plain, TITLE_LENGTH);
  return /^.{20,}?(?:[.!?](?=\s)|[。！？])/u.exec(start)?.[0] ?? start.replace(/(?<=.{60})\s+\S*…$/, "…");
}

function commonestWords(body: string): string[] {
  const counts = new Map<string, number>();
  for (const word of body.toLowerCase().split(/[^\p{L}\p{N}\p{M}]+/u)) {
    if (/^\p{L}.{2,19}$/u.test(word) && !STOP_WORDS.has(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_TAGS)
    .map(([word]) => word);
}
