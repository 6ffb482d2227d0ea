import { type placeOf, verdicts } from "../../../seal/mcp/brief.ts";
import type { Remembered } from "../../../seal/mcp/remember-tool.ts";
import type { BriefAnswer } from "../../../seal/mcp/search-tools.ts";
import type { fetchTool, resolveTool } from "../../../seal/mcp/tools.ts";
import type { Summary } from "../../../seal/mcp/views.ts";

type ResultOf<Entry extends { handler(...args: never[]): unknown }> = Awaited<ReturnType<Entry["handler"]>>;

type Listed = Summary & { relations?: string[] };

const PRESENTERS: Record<string, (result: never) => string> = {
  seal_resolve: searchResults,
  seal_search: (answer: BriefAnswer) => ("weak" in answer ? briefResults(answer) : listing(answer)),
  seal_speak: (meeting: object) => JSON.stringify(meeting),
  seal_fetch: wholeDocument,
  seal_remember: receipt,
  seal_publish: receipt,
  seal_research: receipt,
  seal_announce: receipt,
};

/** A tool's result for a terminal. Documents are strangers' text, so control characters in them are not passed on. */
export function present(tool: string, result: unknown): string {
  return printable((PRESENTERS[tool] ?? listing)(result as never));
}

export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\uFFFD");
}

function searchResults(answer: ResultOf<typeof resolveTool>): string {
  if ("weak" in answer) return briefResults(answer);
  const entries = answer.results.map((each) =>
    entry(
      each,
      each.strong ? "strong" : "weak",
      `score ${each.score}`,
      ...verdicts({ ...each, marks: each.marks ?? [] }),
      ...circumstances(each),
    ),
  );
  return [entries.join("\n\n") || "Nothing matches. Try other words.", ...damageIn(answer)].join("\n\n");
}

function briefResults({ notice, results, weak, damaged, ...rest }: BriefAnswer): string {
  const entries = results.map((each) =>
    [each.text, [each.standing, each.origin, ...circumstances(each)].join(" · "), each.hash].join("\n  "),
  );
  const others = weak.map(({ title, hash }) => `Weak: ${title}\n  ${hash}`);
  return [...(entries[0] ? entries : [notice]), ...others, ...damageIn({ damaged }), fields(rest)]
    .filter(Boolean)
    .join("\n\n");
}

function circumstances({
  repository,
  replaces,
  missingFiles,
  copies,
}: ReturnType<typeof placeOf> & { copies?: string[] }): string[] {
  return [
    repository && `from ${repository}`,
    replaces && "corrects an earlier lesson",
    copies && `written ${copies.length + 1} times`,
    missingFiles && `not in this checkout: ${missingFiles.join(", ")}`,
  ].filter((note) => typeof note === "string");
}

function damageIn({ damaged = [] }: { damaged?: string[] }): string[] {
  return damaged.map((hash) => `Skipped ${hash}: the mirror's copy is damaged.`);
}

function wholeDocument(document: ResultOf<typeof fetchTool>): string {
  const { payload, payloadPart, nextOffset } = document;
  const { title: _, ambient: __, repository: ___, body, ...others } = payload ?? {};
  const more = nextOffset && `There is more: add --offset ${nextOffset}.`;
  const content = typeof body === "string" ? [body, fields(others)] : [fields({ ...others, body })];
  const heading = entry(document, "signature verified", ...verdicts(document), ...circumstances(document));
  return [heading, ...content, payloadPart, more].filter(Boolean).join("\n\n");
}

function receipt({ hash, title, created, warnings = [], repository, similar = [], note }: Remembered): string {
  const lines = [`${created ? "Published" : "Already published"}: ${title}`, hash];
  return [
    ...lines,
    repository && `It belongs to ${repository}.`,
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...similar.map((each) => `Similar: ${each.title}${each.repository ? ` (${each.repository})` : ""}\n  ${each.hash}`),
    note?.replace("`replaces`", "--replaces"),
  ]
    .filter(Boolean)
    .join("\n");
}

function entry(
  { title, type, handle, author, createdAt, hash, snippet, unendorsed }: Summary,
  ...notes: string[]
): string {
  const byline = [type, handle ? `@${handle}` : author, createdAt.slice(0, 10), unendorsed && "unendorsed"];
  const lines = [snippet, byline.filter(Boolean).join(" · "), notes.join(" · "), hash];
  return [title, ...lines.filter(Boolean)].join("\n  ");
}

function listing({
  notice: _,
  documents,
  history,
  ...rest
}: {
  notice?: string;
  documents?: Listed[];
  history?: Listed[];
}): string {
  const listed = documents ?? history;
  const entries =
    listed?.length === 0 ? ["No documents."] : (listed ?? []).map((each) => entry(each, ...(each.relations ?? [])));
  return [...entries, fields(rest)].filter(Boolean).join("\n\n");
}

function fields(record: object): string {
  return Object.entries(record)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join("\n");
}
