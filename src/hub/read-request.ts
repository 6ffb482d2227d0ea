import type { IncomingMessage } from "node:http";
import getRawBody from "raw-body";
import type { z } from "zod";
import { HttpError, invalid } from "../http/http-error.ts";
import type { Endpoint } from "../protocol/endpoint.ts";
import { LIMITS } from "../protocol/values.ts";

const MAX_NESTING = 64;
const utf8 = new TextDecoder("utf-8", { fatal: true });

export async function readBody(request: IncomingMessage, { body, maxBytes }: Endpoint): Promise<unknown> {
  if (!body) return undefined;
  const limit = maxBytes ?? LIMITS.requestBytes;
  const length = request.headers["content-length"];
  const bytes = await getRawBody(request, { limit, length }).catch((error: getRawBody.RawBodyError) => {
    if (error.status !== 413) throw invalid("The request ended before its body did. Nothing was saved.");
    throw new HttpError(413, "too_large", `The request is larger than the limit of ${limit / 1024 ** 2} MiB.`);
  });
  return body === "bytes" ? bytes : validate(body, parseJson(bytes));
}

export function validate<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 3).map(({ path, message }) => {
    const field = path.join(".") || "body";
    return /^[a-z]/.test(message) ? `${field} ${message}.` : `${field}: ${message}.`;
  });
  throw invalid(problems.join(" "));
}

function parseJson(bytes: Buffer): unknown {
  let value: unknown;
  try {
    value = bytes.length === 0 ? {} : JSON.parse(utf8.decode(bytes));
  } catch {
    throw new HttpError(400, "malformed_json", "The body is not valid JSON in UTF-8.");
  }
  if (isDeeperThan(MAX_NESTING, value)) throw invalid(`The body is nested deeper than ${MAX_NESTING} levels.`);
  return value;
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}
