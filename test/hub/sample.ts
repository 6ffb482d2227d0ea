const PATTERNED = ["owner", "👍", "a".repeat(64), "a/b", "+15551234567"];

/** A value that fits a JSON schema as far as can be told, with `word` for any free text. */
export function sample(schema, word = "a sample of text") {
  const inner = (each) => sample(each, word);
  const [first] = schema.enum ?? ("const" in schema ? [schema.const] : []);
  if (first !== undefined) return first;
  const [alternative] = schema.oneOf ?? schema.anyOf ?? [];
  if (alternative) return inner(alternative);
  switch ([schema.type].flat()[0]) {
    case "object":
      return Object.fromEntries((schema.required ?? []).map((name) => [name, inner(schema.properties[name])]));
    case "array":
      return Array.from({ length: schema.minItems ?? 1 }, () => inner(schema.items ?? {}));
    case "integer":
    case "number":
      return Math.max(schema.minimum ?? 1, 1);
    case "boolean":
      return true;
    default:
      return schema.pattern ? PATTERNED.find((each) => new RegExp(schema.pattern, "u").test(each)) : word;
  }
}

/** Copies of a sample, each with one of its schema's texts, optional ones too, replaced by `word`. */
export function spoilt(schema, word) {
  const alternatives = schema.oneOf ?? schema.anyOf;
  if (alternatives) return alternatives.flatMap((each) => spoilt(each, word));
  if (schema.items) return spoilt(schema.items, word).map((item) => [item]);
  if ([schema.type].flat().includes("string")) return schema.enum || "const" in schema ? [] : [word];
  return Object.entries(schema.properties ?? {}).flatMap(([name, each]) =>
    spoilt(each, word).map((value) => ({ ...sample(schema), [name]: value })),
  );
}
