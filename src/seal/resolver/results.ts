import { z } from "zod";
import {
  DidKeySchema,
  DidSchema,
  type Envelope,
  HashSchema,
  TimeSchema,
  TypeNameSchema,
} from "../envelope/envelope.ts";

const count = z.int().nonnegative();

export const MAX_REPORTS = 200;

const ReportSchema = z.object({
  hash: HashSchema,
  signer: DidKeySchema,
  success: z.boolean(),
  /** It ran checks, or says that it followed the document, or reviewed it, or is the document's author. */
  kind: z.enum(["checks", "outcome", "review", "author"]),
});
export type Report = z.infer<typeof ReportSchema>;

/** What a mirror makes of a document. No signature covers any of it. */
export const StandingSchema = z.object({
  signals: z.object({
    /** How well the words match, where the best match of a search is 1. */
    text: z.number().optional(),
    recency: z.number(),
    contributor: z.number(),
    outcomes: z.number(),
    /** True while nobody trusted has vouched for the author. */
    coldStart: z.boolean(),
    successes: count,
    failures: count,
    corroboration: count,
    utility: count,
  }),
  /** Citation hops to a trusted successful outcome: 0 is tested, `null` is floating. */
  groundingDepth: count.nullable(),
  marks: z.array(z.enum(["superseded", "failing", "unendorsed", "disputed"])).default([]),
  supersededBy: HashSchema.optional(),
  /** How many of its successes come from running checks. */
  passedChecks: count.optional(),
  /** Its author's latest report on it is a failure. */
  failedForAuthor: z.boolean().optional(),
  /** The reports that count, one for each identity, newest first. Given only when one document is asked about. */
  reports: z.array(ReportSchema).max(MAX_REPORTS).optional(),
});
export type Standing = z.infer<typeof StandingSchema>;

export const ReputationSchema = z.object({
  did: DidSchema,
  /** Every key that rotations make one identity with it. */
  keys: z.array(DidKeySchema),
  disputed: z.boolean(),
  /** 1 for a root, 0 for a stranger. */
  weight: z.number(),
  contributorScore: z.number(),
  documentCount: count,
  types: z.record(TypeNameSchema, count),
  firstPublishedAt: TimeSchema.nullable(),
  lastPublishedAt: TimeSchema.nullable(),
});
export type Reputation = z.infer<typeof ReputationSchema>;

export interface AuthorProfile extends Reputation {
  /** The latest documents, newest first. */
  history: Envelope[];
  rotations: Envelope[];
}

export interface Ranked extends Standing {
  hash: string;
  score: number;
  /** From 0 to 1, how much of the query it holds, whatever else was found. An older mirror gives none. */
  strength?: number;
}

export interface SearchResult extends Ranked {
  envelope: Envelope;
  /** For a capability, its provider's latest heartbeat. */
  presence?: Envelope;
}

export interface Found {
  results: SearchResult[];
  /** The hashes of matches left out because the mirror's copy is damaged. */
  damaged?: string[];
}

export interface SearchOptions {
  type?: string;
  limit?: number;
  /** Favours this repository's lessons, and then general ones. */
  repository?: string;
  /** The last word may be unfinished. */
  prefix?: boolean;
}

export const MAX_QUERY_LENGTH = 1000;
export const MAX_RESULTS = 50;

/** Keys that count as one identity. Weight flows from those that are `trusted`, and never to those that are not. */
export interface KeyGroup {
  keys: string[];
  trusted: boolean;
}
