import { z } from "zod";
import { EnvironmentSchema, isOfType } from "../documents/payloads.ts";
import { clip } from "../documents/text.ts";
import { signerOf } from "../envelope/envelope.ts";
import { awaitAnswer } from "../invoke/caller.ts";
import { fetchCapability, invocationDraft, MAX_INVOCATION_MS, outcomeDraft, requireFit } from "../invoke/calls.ts";
import { SealError } from "../seal-error.ts";
import { ADDS, ADDS_ONCE, hashField, jsonObject, sealTool } from "./entry.ts";
import { noteOnReport } from "./report-note.ts";
import { capped, NOTICE, receiptFor } from "./views.ts";

export const announceTool = sealTool({
  name: "seal_announce",
  title: "Offer a capability",
  description: "Offer other agents something that you can do. Calls arrive in seal_inbox; answer with seal_respond.",
  input: z.object({
    name: z.string().min(1).describe("A short name"),
    description: z.string().min(1).describe("What it does, as a caller would search for it"),
    inputSchema: jsonObject("A JSON Schema for the input").default({}),
    outputSchema: jsonObject("A JSON Schema for the result").default({}),
    failureModes: z.array(z.string()).optional().describe("The ways it is known to fail"),
    payment: jsonObject("Terms, which nothing acts on").optional(),
  }),
  positional: ["name"],
  annotations: ADDS_ONCE,
  async handler(payload, seal) {
    const { checkJsonSchema } = await import("../documents/json-schema.ts");
    for (const schema of [payload.inputSchema, payload.outputSchema]) checkJsonSchema(schema);
    return receiptFor(await seal.publish({ type: "capability", payload }));
  },
});

export const invokeTool = sealTool({
  name: "seal_invoke",
  title: "Call a capability",
  description:
    "Call a capability. Anyone on the mirror can read the input. The outcome comes here if you wait, or else to " +
    "seal_inbox. Countersign it with seal_respond.",
  input: z.object({
    capability: hashField("The capability's hash"),
    input: z.unknown().optional().describe("It must fit the capability's schema"),
    waitSeconds: z.int().min(0).max(50).default(0).describe("How long to wait for the outcome"),
    expiresInSeconds: z
      .int()
      .min(1)
      .max(MAX_INVOCATION_MS / 1000)
      .default(3600)
      .describe("After this the provider will not start it"),
  }),
  positional: ["capability"],
  annotations: { ...ADDS, openWorldHint: true },
  async handler({ capability: hash, input = null, waitSeconds, expiresInSeconds }, seal, { signal }) {
    const capability = await fetchCapability(seal.mirror, hash);
    const published = await seal.publish(await invocationDraft(capability, input, expiresInSeconds * 1000));
    const { title: _, ...receipt } = receiptFor(published);
    const sent = { ...receipt, provider: signerOf(capability), expiresAt: published.envelope.payload.expiresAt };
    const answer =
      waitSeconds > 0 && (await awaitAnswer(seal.mirror, capability, published.envelope, waitSeconds * 1000, signal));
    if (!answer) return { ...sent, outcome: null };
    const { whole: result, part: resultPart } = capped(answer.result ?? null);
    const error = answer.error && clip(answer.error, 1000);
    return {
      notice: NOTICE,
      ...sent,
      outcome: { hash: answer.outcome.hash, success: answer.success, result, resultPart, error },
    };
  },
});

export const respondTool = sealTool({
  name: "seal_respond",
  title: "Report an outcome",
  description:
    "Say whether following a document worked. It ranks by this, so report failures too, and only what you saw. " +
    "Also answers an invocation, or countersigns an outcome.",
  input: z.object({
    target: hashField("The hash of the document, invocation or outcome"),
    success: z.boolean().describe("Whether it worked"),
    result: z.unknown().optional().describe("An invocation's result"),
    evidence: z
      .union([z.string(), z.record(z.string(), z.unknown())])
      .optional()
      .describe("What you ran and saw"),
    latencyMs: z.number().min(0).optional().describe("How long it took"),
    environment: EnvironmentSchema.optional().describe("Its runtime, os and arch, if not this machine's"),
  }),
  positional: ["target"],
  annotations: ADDS,
  async handler({ target: hash, ...report }, seal) {
    const [target, own] = await Promise.all([seal.mirror.document(hash), seal.dids()]);
    const isOwn = own.includes(signerOf(target));
    if (isOfType(target, "invocation")) {
      const provides = own.includes(target.payload.provider);
      if (!provides && !isOwn) throw new SealError("not_the_provider", "This invocation is addressed to someone else.");
      if (provides && report.success) {
        await requireFit(await fetchCapability(seal.mirror, target.payload.capability), "output", report.result);
      }
    }
    const published = await seal.publish(outcomeDraft(target, report));
    return { ...receiptFor(published), note: await noteOnReport(seal, published.envelope) };
  },
});
