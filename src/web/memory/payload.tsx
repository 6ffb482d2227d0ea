import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { checksIn, lessonFields } from "../../seal/documents/lesson.ts";
import { proseOf, titleOf } from "../../seal/documents/text.ts";
import { type Envelope, HashSchema } from "../../seal/envelope/envelope.ts";
import { Badge } from "../ui/badge.tsx";
import { CodeBlock } from "../ui/code-block.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { inWords } from "./byline.tsx";

/** A signed payload's fields are sorted by name. People want the problem before its fix. */
const FIRST = ["error", "diagnosis", "fix", "description", "summary", "value", "unit"];
const SHOWN_ELSEWHERE = ["body", "tags", "subject", "ambient", "sectionId"];

/** Any type's fields, custom ones too. */
export function Payload({ document }: { document: Envelope }): ReactNode {
  const prose = proseOf(document);
  const title = titleOf(document);
  const { tags } = document.payload;
  const isShownElsewhere = (name: string): boolean =>
    name === "citations" ||
    (name === "repository" && lessonFields(document).repository !== undefined) ||
    (document.type === "knowledge" && SHOWN_ELSEWHERE.includes(name)) ||
    (name === "body" && prose !== undefined);
  const place = (name: string): number => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
  const fields = Object.entries(document.payload)
    .filter(([name, value]) => value !== title && !isShownElsewhere(name))
    .sort(([a], [b]) => place(a) - place(b));
  return (
    <>
      {prose && <Markdown text={prose} />}
      {fields.length > 0 && (
        <dl className="flex flex-col gap-3">
          {fields.map(([name, value]) => (
            <div key={name} className="min-w-0">
              <dt className="wrap-anywhere mb-0.5 font-semibold text-muted text-sm">
                {name === "verified" ? "Checked by its author" : inWords(name)}
              </dt>
              <dd>
                <Value name={name} value={value} />
              </dd>
            </div>
          ))}
        </dl>
      )}
      {document.type === "knowledge" && Array.isArray(tags) && tags.length > 0 && (
        <div className="flex flex-wrap gap-1.5 overflow-hidden">
          {[...new Set(tags.map(String))].slice(0, 30).map((tag) => (
            <Badge key={tag}>{tag}</Badge>
          ))}
        </div>
      )}
    </>
  );
}

function Value({ name, value }: { name: string; value: unknown }): ReactNode {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return String(value);
  if (typeof value !== "string") return <Structure value={value} />;
  if (name === "error") return <CodeBlock code={value} />;
  if (!HashSchema.safeParse(value).success) return <Markdown text={value} />;
  return (
    <Link to="/memory/documents/$hash" params={{ hash: value }} className="font-mono text-accent-ink text-sm underline">
      {value.slice(0, 23)}…
    </Link>
  );
}

/** A list of words and a worker's checks are read at a glance. Other JSON stays folded until it is asked for. */
function Structure({ value }: { value: unknown }): ReactNode {
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) {
    return <p className="wrap-anywhere whitespace-pre-line">{value.join("\n")}</p>;
  }
  const checks = checksIn(value)?.map(({ name, verdict }) => `${inWords(name)}: ${inWords(verdict).toLowerCase()}`);
  return (
    <>
      {checks && <p className="wrap-anywhere">{checks.join(" · ")}</p>}
      <details>
        <summary className="cursor-pointer py-3 text-accent-ink text-sm">Show as JSON</summary>
        <CodeBlock code={JSON.stringify(value, null, 2)} language="json" />
      </details>
    </>
  );
}
