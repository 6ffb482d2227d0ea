import { z } from "zod";
import { type ToolAnnotations, toolsWith } from "../../tools/tool.ts";
import { DidSchema, HashSchema, TypeNameSchema } from "../envelope/envelope.ts";
import { CursorSchema, SinceSchema } from "../fetch/wire.ts";
import { MAX_RESULTS } from "../resolver/results.ts";
import type { SealSession } from "../session/session.ts";
import { DETAILS } from "../session/settings.ts";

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

/** Checked by `schema`, and listed as a plain string: a model reads every pattern in the tool list on every turn. */
export function textField<Out>(schema: z.ZodType<Out, string>): z.ZodType<Out, string> {
  return z.string().pipe(schema);
}

export const typeFilter = textField(TypeNameSchema).optional().describe("Only this type");
export const authorFilter = textField(DidSchema).optional().describe("Only this DID's");
export const since = textField(SinceSchema).optional().describe("Arrived since this date or RFC 3339 time");
export const nextPage = textField(CursorSchema).optional().describe("The `next` of an earlier result");
export const generalField = z.boolean().optional().describe("It holds beyond this repository");
export const detailField = z.enum(DETAILS).optional().describe("brief is short; full has every signal");

export function limitField(usual: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(MAX_RESULTS).default(usual).describe("At most");
}

export function jsonObject(description: string): z.ZodRecord<z.ZodString, z.ZodUnknown> {
  return z.record(z.string(), z.unknown()).describe(description);
}
