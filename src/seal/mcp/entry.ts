import { z } from "zod";
import { type ToolAnnotations, toolsWith } from "../../tools/tool.ts";
import { DidSchema, HashSchema, TypeNameSchema } from "../envelope/envelope.ts";
import { MAX_RESULTS } from "../resolver/results.ts";
import type { SealSession } from "../session/session.ts";

export const sealTool = toolsWith<SealSession>();

export const READS: ToolAnnotations = { readOnlyHint: true };
export const ADDS: ToolAnnotations = { readOnlyHint: false, destructiveHint: false, idempotentHint: false };
export const ADDS_ONCE: ToolAnnotations = { ...ADDS, idempotentHint: true };
export const DESTROYS: ToolAnnotations = { readOnlyHint: false, destructiveHint: true };

/** Takes a hash as people paste it: in either case, with or without its prefix. */
export function hashField(description: string): z.ZodType<string, string> {
  const tidy = (text: string): string =>
    text
      .trim()
      .toLowerCase()
      .replace(/^(?=[0-9a-f]{64}$)/, "sha256:");
  return z.string().overwrite(tidy).pipe(HashSchema).describe(description);
}

export const typeFilter = TypeNameSchema.optional().describe("Only this type of document");
export const authorFilter = DidSchema.optional().describe("Only documents by this DID");

export function limitField(usual: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(MAX_RESULTS).default(usual).describe("How many at most");
}

export function jsonObject(description: string): z.ZodRecord<z.ZodString, z.ZodUnknown> {
  return z.record(z.string(), z.unknown()).describe(description);
}
