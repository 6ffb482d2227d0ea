import canonicalize from "canonicalize";
import { SealError } from "../seal-error.ts";

export const MAX_DEPTH = 32;

/** The RFC 8785 form. `levels` is how many objects and arrays may lie inside one another. */
export function canonicalJson(value: unknown, levels: number = MAX_DEPTH): string {
  if (nestsDeeperThan(value, levels)) {
    throw new SealError("too_deep", `A document may nest at most ${MAX_DEPTH} levels. Flatten it.`);
  }
  try {
    return canonicalize(value) ?? "null";
  } catch (cause) {
    throw new SealError("invalid_envelope", `This cannot be written as JSON: ${(cause as Error).message}.`, { cause });
  }
}

function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}
