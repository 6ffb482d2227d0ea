import { z } from "zod";
import { conflict, HttpError, invalid } from "../../http/http-error.ts";
import type { ArtifactChange, Form, FormField, FormValue, FormValues, NewField } from "../../protocol/artifacts.ts";
import { handleFrom } from "../../protocol/values.ts";
import { type Changed, counted, type Occasion, wrongKind } from "./rules.ts";

type Answer = NonNullable<FormValue>;
type Reading = { value: FormValue } | { problem: string };

const yesOrNo = z.stringbool({ truthy: ["yes", "true", "y"], falsy: ["no", "false", "n"] });

export function newForm(description: string, given: NewField[]): Form {
  const keys = new Set(given.flatMap(({ key }) => key ?? []));
  const fields = given.map((field) => ({ ...field, key: field.key ?? freeKey(field.label, keys) }));
  const twice = repeatIn(fields.map(({ key }) => key));
  if (twice) throw invalid(`Two fields have the key ${twice}.`);
  for (const field of fields) {
    const problem = fieldProblem(field);
    if (problem) throw invalid(`"${field.label}" ${problem}.`);
  }
  return { kind: "form", description, fields, responses: [] };
}

export function changeForm(form: Form, change: ArtifactChange, { by, at }: Occasion): Changed<Form> {
  const others = form.responses.filter((response) => response.by.id !== by.id);
  const hasResponded = others.length < form.responses.length;
  if (change.action === "respond") {
    const responses = [...others, { by, at, values: readResponse(form.fields, change.values) }];
    return { content: { ...form, responses }, summary: hasResponded ? "Changed their response" : "Responded" };
  }
  if (change.action !== "withdraw") throw wrongKind(change, "a form", "respond and withdraw");
  if (!hasResponded) throw conflict("no_response", "You have no response to take back.");
  return { content: { ...form, responses: others }, summary: "Took their response back" };
}

export function formStatus({ responses }: Form): string {
  return counted(responses.length, "response");
}

function freeKey(label: string, taken: Set<string>): string {
  const stem = handleFrom(label, "field").replaceAll("-", "_").replace(/^\d/, "field_$&");
  let key = stem;
  for (let number = 2; taken.has(key); number++) key = `${stem}_${number}`;
  taken.add(key);
  return key;
}

function fieldProblem({ type, options, min, max }: FormField): string | undefined {
  const isChoice = type === "choice" || type === "choices";
  if (isChoice && options.length === 0) return "needs options to choose from";
  if (!isChoice && options.length > 0) return "has options, so its type must be choice or choices";
  const twice = repeatIn(options);
  if (twice) return `lists the option ${twice} twice`;
  if (["date", "yes_no", "choice"].includes(type) && (min ?? max) !== undefined) return "cannot have a min or a max";
  if (type === "choices" && (min ?? 0) > options.length) return "asks for more choices than it has options";
  return min !== undefined && max !== undefined && min > max ? "has a min above its max" : undefined;
}

/** Every field's value, or an error that names everything wrong at once. A field goes by its key or its label. */
function readResponse(fields: FormField[], given: FormValues): FormValues {
  const problems: string[] = [];
  const answers = new Map<FormField, FormValue>();
  for (const [name, value] of Object.entries(given)) {
    const field = fields.find(({ key }) => alike(key, name)) ?? fields.find(({ label }) => alike(label, name));
    if (!field) throw refusal([`There is no field ${name}. The keys are ${fields.map(({ key }) => key).join(", ")}.`]);
    if (answers.has(field)) problems.push(`"${field.label}" is answered twice.`);
    answers.set(field, value);
  }
  const values = fields.map((field): [string, FormValue] => {
    const reading = read(field, answers.get(field) ?? null);
    if ("problem" in reading) problems.push(`"${field.label}" ${reading.problem}.`);
    return [field.key, "value" in reading ? reading.value : null];
  });
  if (problems.length > 0) throw refusal(problems);
  return Object.fromEntries(values);
}

function read(field: FormField, given: FormValue): Reading {
  const answer = typeof given === "string" ? given.trim() : given;
  if (answer === null || answer === "" || (Array.isArray(answer) && answer.length === 0)) {
    return field.required ? { problem: "is required" } : { value: null };
  }
  return READERS[field.type](answer, field);
}

const READERS: Record<FormField["type"], (answer: Answer, field: FormField) => Reading> = {
  text: readText,
  long_text: readText,
  number(answer, field) {
    const isNumeral = typeof answer === "string" && /^[-+]?(\d+\.?\d*|\.\d+)$/.test(answer);
    const value = isNumeral ? Number(answer) : answer;
    if (typeof value !== "number" || !Number.isFinite(value))
      return { problem: "must be a number, written like 1200.5" };
    const isRounded = isNumeral && digitsOf(answer) !== digitsOf(value.toExponential());
    return isRounded
      ? { problem: "has more digits than a number can hold, which is 15" }
      : within(field, value, value, "");
  },
  date: (answer) =>
    z.iso.date().safeParse(answer).success ? { value: answer } : { problem: "must be a date, written like 2027-03-31" },
  yes_no(answer) {
    const { data: value } = yesOrNo.safeParse(String(answer));
    return value === undefined ? { problem: "must be yes or no" } : { value };
  },
  choice(answer, { options }) {
    const value = Array.isArray(answer) ? undefined : options.find((option) => alike(option, String(answer)));
    return value === undefined ? { problem: `must be one of: ${options.join(", ")}` } : { value };
  },
  choices(answer, field) {
    const { options } = field;
    const picked = [answer].flat().map((each) => options.find((option) => alike(option, String(each))));
    if (picked.includes(undefined)) return { problem: `takes only: ${options.join(", ")}` };
    const value = options.filter((option) => picked.includes(option));
    return within(field, value, value.length, " of the options");
  },
};

/** The significant ones. */
function digitsOf(numeral: string): string {
  return /[1-9](\d*[1-9])?/.exec(numeral.replace(/e.*|\./g, ""))?.[0] ?? "";
}

function readText(answer: Answer, field: FormField): Reading {
  if (Array.isArray(answer)) return { problem: "must be text" };
  const value = String(answer).replaceAll("\r\n", "\n");
  return within(field, value, [...value].length, " characters");
}

function within({ min, max }: FormField, value: Answer, size: number, unit: string): Reading {
  if (min !== undefined && size < min) return { problem: `must be at least ${min}${unit}` };
  if (max !== undefined && size > max) return { problem: `must be at most ${max}${unit}` };
  return { value };
}

function refusal(problems: string[]): HttpError {
  return new HttpError(400, "invalid_response", problems.join(" "));
}

function alike(one: string, other: string): boolean {
  return one.toLowerCase().normalize() === other.trim().toLowerCase().normalize();
}

function repeatIn(names: string[]): string | undefined {
  return names.find((name, index) => names.findIndex((other) => alike(other, name)) < index);
}
