import { createContext, Script } from "node:vm";
import { Ajv, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";
import { canonicalJson } from "../envelope/canonical.ts";
import { SealError } from "../seal-error.ts";

type JsonSchema = Record<string, unknown>;

const MAX_SCHEMA_LENGTH = 32 * 1024;
const TIME_LIMIT_MS = 2_000;

/** Schemas come from strangers, so their patterns run on an engine that cannot backtrack. */
function linearRegExp(pattern: string): { test(text: string): boolean; toString(): string } {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
  return { test: (text) => compiled.matcher(text).find(), toString: () => pattern };
}

const OPTIONS: Options = {
  strict: false,
  logger: false,
  validateFormats: false,
  validateSchema: false,
  meta: false,
  code: { regExp: Object.assign(linearRegExp, { code: "linearRegExp" }) },
};

const validators = new LRUCache<string, ValidateFunction | SealError>({ max: 200 });
const watched = createContext({ work: undefined });
const runWork = new Script("work()");

/** Throws unless this is a JSON Schema that can be checked against: draft 2020-12, or draft 7 if it says so. */
export function checkJsonSchema(schema: JsonSchema): void {
  withValidator(schema, () => undefined);
}

/** Why `value` does not fit, if it does not. `name` is what the answer calls the value. */
export function misfit(schema: JsonSchema, value: unknown, name: string): string | undefined {
  return withValidator(schema, (validate) => {
    if (validate(value)) return undefined;
    return (validate.errors ?? [])
      .slice(0, 3)
      .map(({ instancePath, message }) => `${name}${instancePath} ${message}`.slice(0, 200))
      .join("; ");
  });
}

function withValidator<T>(schema: JsonSchema, use: (validate: ValidateFunction) => T): T {
  const text = canonicalJson(schema);
  if (text.length > MAX_SCHEMA_LENGTH) throw new SealError("invalid_schema", "A JSON Schema may hold 32 KiB.");
  const known = validators.get(text);
  if (known instanceof SealError) throw known;
  try {
    const validate = known ?? withinTimeLimit(() => compile(schema));
    validators.set(text, validate);
    return withinTimeLimit(() => use(validate));
  } catch (cause) {
    const reason = String((cause as Error).message).slice(0, 200);
    const refusal = new SealError("invalid_schema", `This JSON Schema cannot be used: ${reason}`, { cause });
    validators.set(text, refusal, { ttl: 60_000 });
    throw refusal;
  }
}

function compile(schema: JsonSchema): ValidateFunction {
  const Dialect = /draft-0[467]/.test(String(schema.$schema)) ? Ajv : Ajv2020;
  // An asynchronous validator returns a promise, which would read as "valid".
  return new Dialect(OPTIONS).compile({ ...schema, $async: false });
}

/** References can multiply the work without bound, and only a script's timeout interrupts synchronous code. */
function withinTimeLimit<T>(work: () => T): T {
  watched.work = work;
  return runWork.runInContext(watched, { timeout: TIME_LIMIT_MS });
}
