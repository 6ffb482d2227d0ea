import { z } from "zod";
import {
  DidKeySchema,
  DidSchema,
  type Envelope,
  HashSchema,
  TimeSchema,
  TypeNameSchema,
} from "../envelope/envelope.ts";
import type { Standing } from "../resolver/results.ts";

export const MAX_BATCH_DOCUMENTS = 1000;
export const MAX_BATCH_BYTES = 16 * 1024 * 1024;
export const MAX_WAIT_SECONDS = 25;
export const MAX_PRESENCE_MS = 24 * 3_600_000;

export const CursorSchema = z.string().regex(/^\d{1,15}(?:-[0-9a-f]{8})?$/, "Use a cursor that the mirror gave.");
export const SinceSchema = z.union([TimeSchema, z.iso.date()], "Use a date or an RFC 3339 time.");

function listOf<Item extends z.ZodType<string, string>>(item: Item) {
  return z
    .string()
    .transform((text) => text.split(","))
    .pipe(z.array(item).max(100));
}

/** The query of `GET /index`, and of the routes that list like it. Lists are joined by commas. */
export const IndexQuerySchema = z
  .object({
    after: CursorSchema,
    since: SinceSchema,
    type: listOf(TypeNameSchema),
    author: listOf(DidSchema),
    replyTo: listOf(HashSchema),
    to: listOf(DidSchema),
    mentions: listOf(DidSchema),
    references: HashSchema,
    digest: z.hash("sha256"),
    order: z.enum(["oldest", "newest"]),
    limit: z.coerce.number().int().min(1).max(1000),
    /** Adds each document's standing. */
    standing: z.stringbool(),
    /** Has the mirror check each signature, and name a document as damaged if that fails. */
    verify: z.stringbool(),
    /** Seconds to hold the request open while there is nothing to give. */
    wait: z.coerce.number().min(0).max(MAX_WAIT_SECONDS),
  })
  .partial();

type ParsedQuery = z.output<typeof IndexQuerySchema>;
export type IndexQuery = {
  [Name in keyof ParsedQuery]: ParsedQuery[Name] | Extract<ParsedQuery[Name], string[]>[number];
};

export interface IndexItem {
  hash: string;
  type: string;
  author: string;
  createdAt: string;
  arrivedAt: string;
  cursor: string;
  /** Its key had been retired when it arrived. */
  unendorsed?: boolean;
  envelope: Envelope;
  standing?: Standing;
}

export interface Page {
  items: IndexItem[];
  /** `null` when there is no more yet. To follow the log, keep the last item's `cursor`. */
  next: string | null;
  /** The hashes of documents left out because the mirror's copy is damaged. */
  damaged?: string[];
}

export const ErrorSchema = z.object({ code: z.string().regex(/^\w{1,40}$/), message: z.string() });

export const BatchReplySchema = z.object({
  results: z.array(z.object({ hash: HashSchema.nullable(), status: z.int(), error: ErrorSchema.optional() })),
});

export type Founding = Envelope<{ statement: string; mirrorId: string }>;

export const HeartbeatSchema = z.object({ type: z.literal("heartbeat"), payload: z.object({ expiresAt: TimeSchema }) });

export const WebhookRegistrationSchema = z.object({
  url: z.url({ protocol: /^https?$/ }).max(2000),
  types: z.array(TypeNameSchema).min(1).max(100).optional(),
  authors: z.array(DidKeySchema).min(1).max(100).optional(),
});
export type WebhookRegistration = z.infer<typeof WebhookRegistrationSchema>;

export const WebhookSchema = z.object({ id: z.uuid(), secret: z.string() });
export type Webhook = z.infer<typeof WebhookSchema>;
