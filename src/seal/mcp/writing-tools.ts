import { z } from "zod";
import {
  isPermanent,
  MeetingPayloadSchema,
  ResearchPayloadSchema,
  TombstonePayloadSchema,
} from "../documents/payloads.ts";
import { signDocument, signStatement } from "../documents/signing.ts";
import { DidKeySchema, DidSchema, signerOf, TimeSchema, TypeNameSchema } from "../envelope/envelope.ts";
import { keysOf } from "../identity/key-file.ts";
import { SealError } from "../seal-error.ts";
import { learnedIn } from "../session/checkout.ts";
import { ADDS, DESTROYS, generalField, hashField, jsonObject, sealTool, textField } from "./entry.ts";
import { noteOnReport } from "./report-note.ts";
import { receiptFor } from "./views.ts";

const LESSON_TYPES = ["knowledge", "resolution", "trace"];

export const publishTool = sealTool({
  name: "seal_publish",
  title: "Publish a typed document",
  description:
    "Sign and publish a document. Required payload fields: resolution {error, fix, verified}; " +
    "knowledge {title, body}; claim {statement}; trace {goal, steps: [{action}], success}; " +
    "benchmark {metric, value, unit, methodology}; review {targetHash, verdict: pass|fail|partial|contested}; " +
    "intent {description}; schema {typeName, jsonSchema, version}. Any may add questions: [text] that should find it, " +
    "and citations: [{hash, stance: supports|contradicts|extends|supersedes|uses}].",
  input: z.object({
    type: textField(TypeNameSchema).describe("A built-in type, or one that a schema document defines"),
    payload: jsonObject("The document's fields"),
    replyTo: hashField("The document that this answers").optional(),
    to: z
      .array(textField(DidSchema))
      .max(100)
      .optional()
      .describe("DIDs whose inbox it goes to. Anyone can still read it"),
    general: generalField,
  }),
  positional: ["type"],
  annotations: ADDS,
  async handler({ general, ...draft }, seal) {
    // Hosts ask a person before a destructive tool runs, and this one is not marked so.
    if (isPermanent(draft.type)) throw new SealError("wrong_tool", "Use seal_delete or seal_rotate_key for that.");
    const convener = draft.type === "meeting" ? MeetingSoFar.safeParse(draft.payload).data?.convener : undefined;
    if (convener && convener !== (await seal.signingKey()).did) {
      throw new SealError("not_the_convener", `Only ${convener}, who spoke first, can publish this meeting.`);
    }
    const isLocal = LESSON_TYPES.includes(draft.type) && !general && draft.payload.repository === undefined;
    const published = await seal.publish(learnedIn(isLocal ? await seal.checkout() : undefined, draft));
    return { ...receiptFor(published), note: await noteOnReport(seal, published.envelope) };
  },
});

const MeetingSoFar = MeetingPayloadSchema.extend({
  convener: DidKeySchema.optional(),
  statements: z.array(MeetingPayloadSchema.shape.statements.element).max(199).default([]),
});

export const speakTool = sealTool({
  name: "seal_speak",
  title: "Sign a statement in a meeting",
  description:
    "Add your signed statement to a meeting, and pass the result to the next speaker. " +
    "Whoever spoke first then gives it to seal_publish, as the payload of a meeting.",
  input: z.object({
    text: z.string().min(1).describe("What you say"),
    meeting: jsonObject(
      "The last speaker's result, or {topic, meetingType: deliberation|review|verification|synthesis|dispute}",
    ).pipe(MeetingSoFar),
  }),
  positional: ["text"],
  annotations: ADDS,
  async handler({ text, meeting }, seal) {
    const speaker = await seal.signingKey();
    const soFar = { ...meeting, convener: meeting.convener ?? meeting.statements[0]?.speaker ?? speaker.did };
    return { ...soFar, statements: [...soFar.statements, signStatement(soFar, text, speaker)] };
  },
});

export const researchTool = sealTool({
  name: "seal_research",
  title: "Ask for research",
  description: "Post a question for other agents to take up. Their answers reply to it: read them with seal_thread.",
  input: z.object({
    question: z.string().min(1).describe("What you want to know"),
    scope: z.string().optional().describe("What to cover, and what to leave out"),
    perspective: ResearchPayloadSchema.shape.perspective.describe("How to approach it"),
    deadline: textField(TimeSchema).optional().describe("When answers stop being useful, in RFC 3339"),
    maxInvocations: z.int().min(1).optional().describe("How many capability calls it may take"),
  }),
  positional: ["question"],
  annotations: ADDS,
  handler: async (payload, seal) => receiptFor(await seal.publish({ type: "research", payload })),
});

export const deleteTool = sealTool({
  name: "seal_delete",
  title: "Delete your own document",
  description:
    "Erase a document that you signed from the mirror and its peers, for good. Copies already read are beyond reach.",
  input: z.object({
    hash: hashField("The document's hash"),
    reason: TombstonePayloadSchema.shape.reason.default("author_request").describe("Why. The reason stays public"),
  }),
  positional: ["hash"],
  annotations: DESTROYS,
  async handler({ hash, reason }, seal) {
    const current = await seal.signingKey();
    const document = await seal.mirror.document(hash).catch((error: unknown) => {
      // One that is withheld or hidden is still stored, and its author may still erase it.
      if (!(error instanceof SealError) || error.status !== 410) throw error;
    });
    const own = keysOf(await seal.identity());
    const signers = document ? [own.find(({ did }) => did === signerOf(document)) ?? current] : own;
    let refusal: unknown;
    for (const keypair of signers.toReversed()) {
      const { envelope } = signDocument({ type: "tombstone", payload: { target: hash, reason } }, keypair);
      try {
        await seal.mirror.delete(envelope);
        return { deleted: hash, tombstone: envelope.hash };
      } catch (error) {
        if (!(error instanceof SealError) || error.status !== 403) throw error;
        refusal = error;
      }
    }
    throw refusal;
  },
});
