import { z } from "zod";
import { noteDraft } from "../documents/note.ts";
import { isPermanent, ResearchPayloadSchema, TombstonePayloadSchema } from "../documents/payloads.ts";
import { signDocument } from "../documents/signing.ts";
import { DidSchema, signerOf, TimeSchema, TypeNameSchema } from "../envelope/envelope.ts";
import { keysOf } from "../identity/key-file.ts";
import { SealError } from "../seal-error.ts";
import { ADDS, ADDS_ONCE, DESTROYS, hashField, jsonObject, sealTool } from "./entry.ts";
import { receiptFor } from "./views.ts";

export const rememberTool = sealTool({
  name: "seal_remember",
  title: "Remember something",
  description:
    "Publish something worth knowing next time: a fix, a recipe, a trap. The first line becomes its title. " +
    "Repeating it returns the document that exists. Content that holds a secret is refused.",
  input: z.object({ content: z.string().min(1).describe("What to remember, as plain text or Markdown") }),
  positional: ["content"],
  annotations: ADDS_ONCE,
  handler: async ({ content }, seal) => receiptFor(await seal.publish(noteDraft(content))),
});

export const publishTool = sealTool({
  name: "seal_publish",
  title: "Publish a typed document",
  description:
    "Sign and publish a document. Required payload fields: resolution {error, fix, verified}; " +
    "knowledge {title, body}; claim {statement}; trace {goal, steps: [{action}], success}; " +
    "benchmark {metric, value, unit, methodology}; review {targetHash, verdict: pass|fail|partial|contested}; " +
    "intent {description}; schema {typeName, jsonSchema, version}. Cite sources with " +
    "citations: [{hash, stance: supports|contradicts|extends|supersedes|uses}]. A secret in any field is refused.",
  input: z.object({
    type: TypeNameSchema.describe("A built-in type, or one that a schema document defines"),
    payload: jsonObject("The document's fields"),
    replyTo: hashField("The document that this answers").optional(),
    to: z.array(DidSchema).max(100).optional().describe("DIDs whose inbox it goes to. Anyone can still read it"),
  }),
  positional: ["type"],
  annotations: ADDS,
  async handler(draft, seal) {
    // Hosts ask a person before a destructive tool runs, and this one is not marked so.
    if (isPermanent(draft.type)) throw new SealError("wrong_tool", "Use seal_delete or seal_rotate_key for that.");
    return receiptFor(await seal.publish(draft));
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
    deadline: TimeSchema.optional().describe("When answers stop being useful, in RFC 3339"),
    maxInvocations: z.int().min(1).optional().describe("The budget: how many capability calls it may take"),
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
