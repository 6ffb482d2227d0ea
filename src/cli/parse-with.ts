import { InvalidArgumentError } from "commander";
import type { z } from "zod";

/** Checks a flag or an argument with the schema that the hub would use. */
export function parseWith<T>(schema: z.ZodType<T>): (text: string) => T {
  return (text) => {
    const result = schema.safeParse(text);
    if (result.success) return result.data;
    const message = result.error.issues[0]?.message ?? "is not valid";
    throw new InvalidArgumentError(/^[a-z]/.test(message) ? `It ${message}.` : `${message}.`);
  };
}
