import type { Draft } from "../envelope/envelope.ts";

const HEADLINE_FIELDS = ["title", "name", "error", "question", "goal", "topic", "metric", "typeName", "statement"];
const MACHINE_FIELDS = new Set([
  "signature",
  "proof",
  "newPublicKey",
  "nonce",
  "citations",
  "expiresAt",
  "effectiveAt",
]);
const IDENTIFIER = /^(?:sha256:[0-9a-f]{64}|did:key:\w+)$/;

/** A document as prose: the field that best names it, and the rest of its text. */
export function textOf({ type, payload }: Draft): { headline: string; body: string } {
  const field = [...HEADLINE_FIELDS, "description"].find((name) => typeof payload[name] === "string");
  const { [field ?? ""]: headline = describeVerdict(type, payload), ...rest } = payload;
  // Where a lesson comes from is not what it is about.
  if (typeof rest.repository === "string") Object.assign(rest, { repository: undefined, files: undefined });
  if (typeof rest.sectionId === "string") Object.assign(rest, { sectionId: undefined, source: undefined });
  return { headline: String(headline), body: strings(rest).join("\n") };
}

/** The `body` field, less a first line that only repeats the title, as a note's does. */
export function proseOf({ payload: { title, body } }: Draft): string | undefined {
  if (typeof body !== "string") return undefined;
  const [first = "", ...rest] = body.split("\n");
  return first.replace(/^#+\s+/, "").trim() === title ? rest.join("\n").trim() : body;
}

/** One line to list a document by: its headline's first paragraph. */
export function titleOf(document: Draft): string {
  const [paragraph = ""] = textOf(document)
    .headline.trim()
    .split(/\n\r?\n/, 1);
  return clip(paragraph.replace(/\s+/g, " ").trim(), 160);
}

/** Cuts to `length` UTF-16 units with an ellipsis, and never through a character. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

function describeVerdict(type: string, { success, verdict, reason }: Draft["payload"]): string {
  if (type === "outcome") return success ? "It worked" : "It did not work";
  if (type === "review") return `Review: ${verdict}`;
  if (type === "key-rotation") return "Replaced a key";
  return type === "tombstone" ? `Deleted: ${String(reason).replace("_", " ")}` : type;
}

function strings(value: unknown): string[] {
  if (typeof value === "string") return IDENTIFIER.test(value) ? [] : [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => (MACHINE_FIELDS.has(name) ? [] : strings(inner)));
}
