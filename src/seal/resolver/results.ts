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
}

export interface SearchResult extends Ranked {
  envelope: Envelope;
  /** For a capability, its provider's latest heartbeat. */
  presence?: Envelope;
}

export interface SearchOptions {
  type?: string;
  limit?: number;
}

export const MAX_QUERY_LENGTH = 1000;
export const MAX_RESULTS = 50;

/** Keys that count as one identity. Weight flows from those that are `trusted`, and never to those that are not. */
export interface KeyGroup {
  keys: string[];
  trusted: boolean;
}
