import { z } from "zod";

export const MAX_ENVELOPE_BYTES = 256 * 1024;
export const MAX_CLOCK_LEAD_MS = 10 * 60_000;

export const DOCUMENT_TYPES = [
  "knowledge",
  "capability",
  "claim",
  "intent",
  "invocation",
  "outcome",
  "meeting",
  "tombstone",
  "trace",
  "resolution",
  "benchmark",
  "review",
  "research",
  "key-rotation",
  "schema",
] as const;

export type BuiltInType = (typeof DOCUMENT_TYPES)[number];
export type EnvelopeType = BuiltInType | (string & {});

const DID_KEY = "did:key:z6Mk[1-9A-HJ-NP-Za-km-z]{44}";
const DID_WEB = "did:web:[A-Za-z0-9.-]+(?:%3A\\d{1,5})?(?::[\\w-][\\w.-]*)*";
export const DID_IN_TEXT = new RegExp(`${DID_KEY}|${DID_WEB}(?<!\\.)`, "g");

export const HashSchema = z.string().regex(/^sha256:[0-9a-f]{64}$/, "Use sha256: and 64 lower-case hex digits.");
export const DidKeySchema = z.string().regex(new RegExp(`^${DID_KEY}$`), "Use an Ed25519 did:key.");
export const DidSchema = z
  .string()
  .max(300)
  .regex(new RegExp(`^(?:${DID_KEY}|${DID_WEB})$`), "Use an Ed25519 did:key or a did:web.");
export const TypeNameSchema = z
  .string()
  .max(64)
  .regex(/^[a-z][a-z0-9]*(?:-[a-z0-9]+)*$/, "Use lower-case words joined by hyphens.");
export const TimeSchema = z.iso.datetime({ offset: true }).max(40);
/** The last character has four spare bits. Only the spelling that leaves them zero is a signature. */
export const SignatureSchema = z.string().regex(/^[\w-]{85}[AQgw]$/, "Use 64 bytes in unpadded base64url.");

export const EnvelopeSchema = z
  .strictObject({
    seal: z.literal(1),
    type: TypeNameSchema,
    author: DidSchema,
    createdAt: TimeSchema,
    payload: z.record(z.string(), z.unknown()),
    replyTo: HashSchema.optional(),
    to: z.array(DidSchema).max(100).optional(),
    key: DidKeySchema.optional(),
    hash: HashSchema,
    signature: SignatureSchema,
  })
  .refine(({ author, key }) => author.startsWith("did:web:") === (key !== undefined), {
    path: ["key"],
    message: "A did:web author names its signing key here, and no other author does.",
  });

export interface Envelope<Payload = Record<string, unknown>> {
  seal: 1;
  type: EnvelopeType;
  author: string;
  createdAt: string;
  payload: Payload;
  replyTo?: string;
  to?: string[];
  key?: string;
  hash: string;
  signature: string;
}

/** What there is to sign. `author` is for a `did:web`, and `createdAt` is now unless given. */
export interface Draft {
  type: EnvelopeType;
  payload: Record<string, unknown>;
  replyTo?: string;
  to?: string[];
  author?: string;
  createdAt?: string;
}

/** The `did:key` that signed. Deletion, rotation, weight and quotas follow it, whatever domain the author claims. */
export function signerOf({ key, author }: Pick<Envelope, "key" | "author">): string {
  return key ?? author;
}

/** The first few faults on one line, each with its place. */
export function describeIssues({ issues }: z.ZodError): string {
  return issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message))
    .join("; ")
    .slice(0, 1000);
}
