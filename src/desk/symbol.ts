import { z } from "zod";

/** A ticker as the broker spells it, such as `AAPL` or `BRK B`. A control character would end a field on the wire. */
export const symbol: z.ZodType<string, string> = z
  .string()
  .trim()
  .regex(/^[A-Za-z0-9][A-Za-z0-9 .&-]{0,23}$/, "Use a ticker such as AAPL or BRK B.")
  .toUpperCase();
