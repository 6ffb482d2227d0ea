import { z } from "zod";
import { decision } from "../protocol/cards.ts";

const UPPER_BOUNDS = ["max_length", "less_than"];

/** A decision that this version does not know reads as a refusal, so that no caller can take it for a grant. */
const loosened = new WeakMap<z.core.$ZodType, z.ZodType>([[decision, decision.catch("deny")]]);

/**
 * The same schema, for what a hub sends, since the hub may be newer. Unknown fields, enum values and kinds of a
 * discriminated union pass unchanged, and so does what exceeds a size limit. Types and patterns still hold.
 */
export function tolerant<Schema extends z.core.$ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  const known = loosened.get(schema) ?? loosen(schema);
  loosened.set(schema, known);
  return known as z.ZodType<z.output<Schema>>;
}

function loosen(schema: z.core.$ZodType): z.ZodType {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const checks = def.checks?.filter((check) => !UPPER_BOUNDS.includes(check._zod.def.check));
  const copy = (changes: object): z.ZodType => z.clone(schema as z.ZodType, { ...def, checks, ...changes });
  switch (def.type) {
    case "enum":
      return z.string();
    case "object": {
      const fields = Object.entries(def.shape).map(([name, field]) => [name, tolerant(field)]);
      return copy({ shape: Object.fromEntries(fields), catchall: z.unknown() });
    }
    case "array":
      return copy({ element: tolerant(def.element) });
    case "record":
      return copy({ valueType: tolerant(def.valueType) });
    case "union":
      return z.union([...def.options.map(tolerant), ...unknownKinds(schema)]);
    // The hub has done the transforming.
    case "pipe":
      return tolerant(def.in);
    case "optional":
    case "nullable":
    case "default":
      return copy({ innerType: tolerant(def.innerType) });
    case "string":
    case "number":
      return copy({});
    default:
      return schema as z.ZodType;
  }
}

function unknownKinds(union: z.core.$ZodType): z.ZodType[] {
  const { def, propValues } = (union as z.ZodDiscriminatedUnion)._zod;
  if (!def.discriminator) return [];
  const kind = z.string().refine((value) => !propValues[def.discriminator]?.has(value));
  return [z.looseObject({ [def.discriminator]: kind })];
}
