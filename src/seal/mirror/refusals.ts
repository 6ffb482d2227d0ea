import { HttpError, notFound } from "../../http/http-error.ts";
import { SealError } from "../seal-error.ts";
import type { Arrival } from "./arrival-log.ts";

/** The answer for a document that was refused. Anything else that went wrong is thrown on. */
export function asRefusal(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof SealError)
    return new HttpError(error.code === "too_large" ? 413 : 400, error.code, error.message);
  throw error;
}

/** Why a document in this condition is not served, or not taken. */
export function unavailable(condition: Arrival | undefined): HttpError {
  if (condition === "deleted") return new HttpError(410, "deleted", "Its author deleted this document.");
  if (condition === "withheld")
    return new HttpError(410, "withheld", "This mirror's operator withholds this document.");
  if (condition === "replayed") return new HttpError(409, "replayed_nonce", "This key has used that nonce before.");
  return notFound("document");
}
