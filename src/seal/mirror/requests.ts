import { isUtf8 } from "node:buffer";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { z } from "zod";
import { HttpError, invalid } from "../../http/http-error.ts";
import { MAX_NESTING, measureJson } from "../../local/input-limits.ts";
import { describeIssues } from "../envelope/envelope.ts";
import { IndexQuerySchema } from "../fetch/wire.ts";
import type { Selection } from "./listing.ts";
import type { Mirror } from "./mirror.ts";

export type MirrorEnv = { Bindings: HttpBindings };

/** A document of the largest size still fits when it is spelled with spaces and escapes. */
const MAX_BODY_BYTES = 2 * 1024 * 1024;

export function parsed<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (!result.success) throw invalid(describeIssues(result.error));
  return result.data;
}

/** The query, without the parameters left empty. */
export function queryOf(c: Context): Record<string, string> {
  return Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value !== ""));
}

export async function jsonBody({ req }: Context, maxBytes: number = MAX_BODY_BYTES): Promise<unknown> {
  const tooLarge = (): HttpError =>
    new HttpError(413, "too_large", `This request may hold ${maxBytes / 1024 / 1024} MiB. Send less at once.`);
  if (Number(req.header("content-length")) > maxBytes) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of req.raw.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const text = isUtf8(bytes) ? new TextDecoder().decode(bytes) : "";
  if (measureJson(text).depth > MAX_NESTING)
    throw new HttpError(400, "too_deep", `The body is nested deeper than ${MAX_NESTING} levels.`);
  try {
    return JSON.parse(text);
  } catch {
    throw invalid("The body is not JSON in UTF-8.");
  }
}

export async function selectionOf(
  mirror: Mirror,
  query: Record<string, string>,
): Promise<Selection & { wait: number; standing?: boolean }> {
  const { since, type, author, order, limit = 100, wait = 0, ...links } = parsed(IndexQuerySchema, query);
  const domain = author?.find((did) => did.startsWith("did:web:"));
  if (domain && author?.length !== 1) throw invalid("author: a did:web must be the only author asked for.");
  return {
    ...links,
    since: since === undefined ? undefined : Date.parse(since),
    types: type,
    signers: domain ? await mirror.keysOf(domain) : author,
    author: domain,
    newestFirst: order === "newest",
    limit,
    wait,
  };
}
