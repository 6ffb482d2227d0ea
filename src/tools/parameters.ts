import { z } from "zod";

type Schema = z.core.JSONSchema.JSONSchema;

/** One input field, as the command and the reference page see it. */
export interface Parameter {
  name: string;
  required: boolean;
  description: string;
  kind: "string" | "number" | "boolean" | "json";
  isList: boolean;
  choices?: unknown[];
  schema: Schema;
}

export function parametersOf(input: z.ZodObject): Parameter[] {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  return Object.entries(properties as Record<string, Schema>).map(([name, schema]) => {
    const item = (schema.type === "array" ? (schema.items ?? {}) : schema) as Schema;
    const kind = kindOf(item);
    const isList = schema.type === "array" && kind !== "json";
    const description = schema.description ?? "";
    return { name, required: required.includes(name), description, kind, isList, choices: item.enum, schema };
  });
}

/** `canary_order_status` with the prefix `canary_` is the command `order-status`. */
export function commandName(toolName: string, prefix = ""): string {
  return kebab(toolName.startsWith(prefix) ? toolName.slice(prefix.length) : toolName);
}

export function kebab(name: string): string {
  return name.replaceAll("_", "-").replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

function kindOf({ type, anyOf }: Schema): Parameter["kind"] {
  if (anyOf?.every((choice) => choice.type === "string")) return "string";
  if (type === "integer" || type === "number") return "number";
  return type === "string" || type === "boolean" ? type : "json";
}
