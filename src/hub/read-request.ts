import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import getRawBody from "raw-body";
import type { z } from "zod";
import { HttpError, invalid } from "../http/http-error.ts";
import { MAX_NESTING, measureJson } from "../local/input-limits.ts";
import type { Endpoint } from "../protocol/endpoint.ts";
import { LIMITS } from "../protocol/values.ts";

const MAX_ITEMS = 100_000;
const utf8 = new TextDecoder();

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
  const result = schema.safeParse(value, { error: boundInWords });
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 3).map(({ path, message }) => {
    const field = path.join(".") || "body";
    return /^[a-z]/.test(message) ? `${field} ${message}.` : `${field}: ${message}.`;
  });
  throw invalid(problems.join(" "));
}

const UNITS: Record<string, string> = { array: "item", string: "character" };

/** People meet these in forms, where Zod's own words would be `expected array to have <=100 items`. */
function boundInWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "too_big" && issue.code !== "too_small") return undefined;
  const [bound, inclusive, exclusive] =
    issue.code === "too_big" ? [issue.maximum, "at most", "less than"] : [issue.minimum, "at least", "more than"];
  const amount = `${issue.inclusive === false ? exclusive : inclusive} ${bound.toLocaleString("en")}`;
  const unit = UNITS[issue.origin];
  return unit ? `must have ${amount} ${unit}${bound === 1 ? "" : "s"}` : `must be ${amount}`;
}

function parseJson(bytes: Buffer): unknown {
  if (bytes.length === 0) return {};
  const text = isUtf8(bytes) ? utf8.decode(bytes) : "";
  const { depth, items } = measureJson(text);
  if (depth > MAX_NESTING) throw invalid(`The body is nested deeper than ${MAX_NESTING} levels.`);
  if (items > MAX_ITEMS) throw invalid(`The body holds more than ${MAX_ITEMS.toLocaleString("en")} values.`);
  try {
    return JSON.parse(text);
  } catch {
    throw new HttpError(400, "malformed_json", "The body is not valid JSON in UTF-8.");
  }
}
