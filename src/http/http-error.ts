import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";

/** A refusal that the caller is meant to read. The message names the cause and the next step. */
export class HttpError extends Error {
  override name = "HttpError";
  readonly status: ContentfulStatusCode;
  readonly code: string;
  readonly headers: Record<string, string>;

  constructor(status: ContentfulStatusCode, code: string, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.headers = headers;
  }
}

/** Also the answer for what exists but the caller may not see. */
export function notFound(what: string): HttpError {
  return new HttpError(404, "not_found", `No such ${what}.`);
}

export function forbidden(message: string): HttpError {
  return new HttpError(403, "forbidden", message);
}

export function invalid(message: string): HttpError {
  return new HttpError(400, "invalid_request", message);
}

export function conflict(code: string, message: string): HttpError {
  return new HttpError(409, code, message);
}

/** Answers any error as `{error: {code, message}}`. One that nobody meant goes to `report` and is not described. */
export function answerError(error: Error, c: Context, report: (error: Error) => void): Response {
  const { status, code, message, headers } = asHttpError(error, report);
  return c.json({ error: { code, message } }, status, headers);
}

function asHttpError(error: Error, report: (error: Error) => void): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof HTTPException && error.status < 500) {
    return new HttpError(error.status, "invalid_request", error.message || "The request could not be read.");
  }
  report(error);
  const diskFull = ["SQLITE_FULL", "ENOSPC", "EDQUOT", "53100"].includes((error as NodeJS.ErrnoException).code ?? "");
  if (diskFull) return new HttpError(507, "disk_full", "The server's disk is full, so this was not saved.");
  return new HttpError(500, "internal", "The server failed. Its log has the cause. It is safe to try again.");
}
