import { z } from "zod";
import {
  type BuiltInType,
  DidKeySchema,
  DidSchema,
  DOCUMENT_TYPES,
  type Envelope,
  HashSchema,
  SignatureSchema,
  TimeSchema,
  TypeNameSchema,
} from "../envelope/envelope.ts";

const text = z.string().min(1);
const texts = z.array(z.string());
const object = z.record(z.string(), z.unknown());
const textOrObject = z.union([z.string(), object]);
const milliseconds = z.number().nonnegative();

export const CitationSchema = z.looseObject({
  hash: HashSchema,
  stance: z.enum(["supports", "contradicts", "extends", "supersedes", "uses"]),
});
const citations = z.array(CitationSchema).max(200).optional();

export const EnvironmentSchema = z.looseObject({
  runtime: z.string().optional(),
  os: z.string().optional(),
  arch: z.string().optional(),
});

export const KnowledgePayloadSchema = z.looseObject({
  title: text,
  body: text,
  subject: z.string().optional(),
  tags: texts.optional(),
  citations,
  falsifiable: z.boolean().optional(),
});

export const CapabilityPayloadSchema = z.looseObject({
  name: text,
  description: text,
  inputSchema: object,
  outputSchema: object,
  failureModes: z.array(textOrObject).optional(),
  payment: textOrObject.optional(),
});

export const ClaimPayloadSchema = z.looseObject({ statement: text, supersedes: HashSchema.optional(), citations });

export const IntentPayloadSchema = z.looseObject({
  description: text,
  constraints: z.union([texts, textOrObject]).optional(),
  deadline: TimeSchema.optional(),
  reward: z.union([z.number(), textOrObject]).optional(),
});

export const InvocationPayloadSchema = z.looseObject({
  capability: HashSchema,
  provider: DidSchema,
  input: z.unknown().nonoptional("Give the input, even if it is null."),
  nonce: text.max(200),
  expiresAt: TimeSchema,
});

export const OutcomePayloadSchema = z.looseObject({
  target: HashSchema,
  success: z.boolean(),
  latencyMs: milliseconds.optional(),
  result: z.unknown().optional(),
  evidence: z.unknown().optional(),
  environment: EnvironmentSchema.optional(),
  citations,
});

export const MeetingPayloadSchema = z.looseObject({
  meetingType: z.enum(["deliberation", "review", "verification", "synthesis", "dispute"]),
  topic: text,
  /** Tells apart two meetings that one author calls on one topic. */
  meetingId: z.string().optional(),
  statements: z
    .array(z.looseObject({ speaker: DidKeySchema, text, signature: SignatureSchema }))
    .min(1)
    .max(200),
});

export const TombstonePayloadSchema = z.looseObject({
  target: HashSchema,
  reason: z.enum(["sensitive_data", "factual_error", "superseded", "author_request"]),
});

export const TracePayloadSchema = z.looseObject({
  goal: text,
  steps: z.array(
    z.looseObject({
      action: text,
      input: z.unknown().optional(),
      output: z.unknown().optional(),
      durationMs: milliseconds.optional(),
    }),
  ),
  success: z.boolean(),
  summary: z.string().optional(),
  citations,
});

export const ResolutionPayloadSchema = z.looseObject({
  error: text,
  fix: text,
  verified: z.boolean(),
  context: textOrObject.optional(),
  diagnosis: z.string().optional(),
  citations,
});

export const BenchmarkPayloadSchema = z.looseObject({
  metric: text,
  value: z.number(),
  unit: text,
  methodology: text,
  samples: z.union([z.int().positive(), z.array(z.number())]).optional(),
  environment: EnvironmentSchema.optional(),
  citations,
});

export const ReviewPayloadSchema = z.looseObject({
  targetHash: HashSchema,
  verdict: z.enum(["pass", "fail", "partial", "contested"]),
  findings: z.array(textOrObject).optional(),
  recommendations: texts.optional(),
});

export const ResearchPayloadSchema = z.looseObject({
  question: text,
  scope: z.string().optional(),
  perspective: z.enum(["balanced", "adversarial", "consensus"]).optional(),
  deadline: TimeSchema.optional(),
  maxInvocations: z.int().positive().optional(),
});

export const KeyRotationPayloadSchema = z.looseObject({
  newDid: DidKeySchema,
  /** The key inside `newDid`, in base64url, hex or multibase. */
  newPublicKey: text,
  reason: z.enum(["scheduled", "compromise", "upgrade"]),
  effectiveAt: TimeSchema,
  proof: SignatureSchema,
});

export const SchemaPayloadSchema = z.looseObject({
  typeName: TypeNameSchema.refine((name) => !isBuiltIn(name), "This name belongs to a built-in type."),
  jsonSchema: object,
  version: z.union([text, z.int().nonnegative()]),
  supersedes: HashSchema.optional(),
  examples: z.array(z.unknown()).max(20).optional(),
});

export const PAYLOAD_SCHEMAS = {
  knowledge: KnowledgePayloadSchema,
  capability: CapabilityPayloadSchema,
  claim: ClaimPayloadSchema,
  intent: IntentPayloadSchema,
  invocation: InvocationPayloadSchema,
  outcome: OutcomePayloadSchema,
  meeting: MeetingPayloadSchema,
  tombstone: TombstonePayloadSchema,
  trace: TracePayloadSchema,
  resolution: ResolutionPayloadSchema,
  benchmark: BenchmarkPayloadSchema,
  review: ReviewPayloadSchema,
  research: ResearchPayloadSchema,
  "key-rotation": KeyRotationPayloadSchema,
  schema: SchemaPayloadSchema,
} satisfies Record<BuiltInType, z.ZodType>;

export type PayloadOf<Type extends BuiltInType> = z.infer<(typeof PAYLOAD_SCHEMAS)[Type]>;
export type DocumentOf<Type extends BuiltInType> = Envelope<PayloadOf<Type>> & { type: Type };
export type KeyRotationPayload = PayloadOf<"key-rotation">;
export type Citation = z.infer<typeof CitationSchema>;

export function isBuiltIn(type: string): type is BuiltInType {
  return (DOCUMENT_TYPES as readonly string[]).includes(type);
}

/** Narrows a document whose payload has already been checked. */
export function isOfType<Type extends BuiltInType>(envelope: Envelope, type: Type): envelope is DocumentOf<Type> {
  return envelope.type === type;
}

/** A remark is about another document, or about a key, and says little alone. */
export function isRemark(type: string): boolean {
  return ["outcome", "review", "invocation", "tombstone", "key-rotation"].includes(type);
}

/** Deleting either would undo what it says for good. */
export function isPermanent(type: string): boolean {
  return type === "tombstone" || type === "key-rotation";
}
