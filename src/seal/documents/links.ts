import { canonicalJson } from "../envelope/canonical.ts";
import { DID_IN_TEXT, type Draft, type Envelope, HashSchema } from "../envelope/envelope.ts";
import type { Primitives } from "../envelope/sealing.ts";
import { type Citation, CitationSchema, isOfType } from "./payloads.ts";

export const REFERENCE_RELATIONS = [
  ...CitationSchema.shape.stance.options,
  "replies-to",
  "reviews",
  "reports-on",
  "invokes",
  "deletes",
] as const;

export interface Reference {
  relation: (typeof REFERENCE_RELATIONS)[number];
  target: string;
}

/** What a document can be looked up by. Mirrors index these, and clients use them to check a mirror's answer. */
export type Link = Reference | { relation: "to" | "mentions" | "defines" | "digest"; target: string };

const MAX_MENTIONS = 100;

/** Read from any type of document, custom ones too. */
export function citationsOf({ payload: { citations, supersedes } }: Envelope): Citation[] {
  const listed = Array.isArray(citations) ? citations.slice(0, 200) : [];
  const replaced = supersedes === undefined ? undefined : HashSchema.safeParse(supersedes).data;
  return [
    ...listed.flatMap((citation) => CitationSchema.safeParse(citation).data ?? []),
    ...(replaced ? [{ hash: replaced, stance: "supersedes" as const }] : []),
  ];
}

/** The document that this one corrects. */
export function replacedHash(envelope: Envelope): string | undefined {
  return citationsOf(envelope).find(({ stance }) => stance === "supersedes")?.hash;
}

export function referencesOf(envelope: Envelope): Reference[] {
  const found: Reference[] = citationsOf(envelope).map(({ hash, stance }) => ({ relation: stance, target: hash }));
  if (envelope.replyTo) found.push({ relation: "replies-to", target: envelope.replyTo });
  if (isOfType(envelope, "review")) found.push({ relation: "reviews", target: envelope.payload.targetHash });
  if (isOfType(envelope, "outcome")) found.push({ relation: "reports-on", target: envelope.payload.target });
  if (isOfType(envelope, "invocation")) found.push({ relation: "invokes", target: envelope.payload.capability });
  if (isOfType(envelope, "tombstone")) found.push({ relation: "deletes", target: envelope.payload.target });
  return found;
}

export function linksOf(envelope: Envelope, primitives: Primitives): Link[] {
  const recipients = [...(envelope.to ?? []), ...(isOfType(envelope, "invocation") ? [envelope.payload.provider] : [])];
  const mentioned = new Set(didsIn(envelope.payload).filter((did) => did.length <= 300));
  const digest = digestOf(envelope, primitives);
  return [
    ...referencesOf(envelope),
    ...recipients.map((target): Link => ({ relation: "to", target })),
    ...[...mentioned]
      .sort()
      .slice(0, MAX_MENTIONS)
      .map((target): Link => ({ relation: "mentions", target })),
    ...(isOfType(envelope, "schema") ? [{ relation: "defines", target: envelope.payload.typeName } as const] : []),
    ...(digest ? [{ relation: "digest", target: digest } as const] : []),
  ];
}

function didsIn(value: unknown): string[] {
  if (typeof value === "string") return (value.includes("did:") && value.match(DID_IN_TEXT)) || [];
  return typeof value === "object" && value !== null ? Object.entries(value).flat().flatMap(didsIn) : [];
}

/** Notes and capabilities are published once. The digest finds an earlier copy, whenever that was signed. */
export function digestOf({ type, payload }: Draft, { sha256Hex }: Primitives): string | undefined {
  if (type === "capability") return sha256Hex(canonicalJson(payload));
  return type === "knowledge" && payload.ambient === true ? sha256Hex(canonicalJson(payload.body)) : undefined;
}
