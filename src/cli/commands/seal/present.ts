import type { fetchTool, resolveTool } from "../../../seal/mcp/tools.ts";
import type { Receipt, Summary } from "../../../seal/mcp/views.ts";
import type { Standing } from "../../../seal/resolver/results.ts";

type ResultOf<Entry extends { handler(...args: never[]): unknown }> = Awaited<ReturnType<Entry["handler"]>>;

type Listed = Summary & { relations?: string[] };

const PRESENTERS: Record<string, (result: never) => string> = {
  seal_resolve: searchResults,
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

function searchResults({ results }: ResultOf<typeof resolveTool>): string {
  const entries = results.map((each) =>
    entry(each, `score ${each.score}`, ...verdicts({ ...each, marks: each.marks ?? [] })),
  );
  return entries.join("\n\n") || "Nothing matches. Try other words.";
}

function wholeDocument(document: ResultOf<typeof fetchTool>): string {
  const { payload, payloadPart, nextOffset } = document;
  const { title: _, ambient: __, body, ...others } = payload ?? {};
  const more = nextOffset && `There is more: add --offset ${nextOffset}.`;
  const content = typeof body === "string" ? [body, fields(others)] : [fields({ ...others, body })];
  const heading = entry(document, "signature verified", ...verdicts(document));
  return [heading, ...content, payloadPart, more].filter(Boolean).join("\n\n");
}

function receipt({ hash, title, created, warnings = [] }: Receipt): string {
  const lines = [`${created ? "Published" : "Already published"}: ${title}`, hash];
  return [...lines, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n");
}

function entry(
  { title, type, handle, author, createdAt, hash, snippet, unendorsed }: Summary,
  ...notes: string[]
): string {
  const byline = [type, handle ? `@${handle}` : author, createdAt.slice(0, 10), unendorsed && "unendorsed"];
  const lines = [snippet, byline.filter(Boolean).join(" · "), notes.join(" · "), hash];
  return [title, ...lines.filter(Boolean)].join("\n  ");
}

function verdicts({ groundingDepth, signals: { successes, failures, coldStart }, marks }: Standing): string[] {
  const grounding = groundingDepth === 0 ? "tested" : `grounding depth ${groundingDepth}`;
  return [
    groundingDepth === null ? "untested" : grounding,
    ...(successes + failures > 0 ? [`${successes} for, ${failures} against`] : []),
    ...(coldStart ? ["unknown author"] : []),
    ...marks,
  ];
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
