import { createReadStream } from "node:fs";
import { MAX_NESTING, MIB, measureJson } from "../../local/input-limits.ts";
import { SealError } from "../seal-error.ts";

/** A value from a file, or `undefined` where a line of it is not JSON. */
export interface Placed {
  place: string;
  value: unknown;
}

/** For what is parsed at once: a line, or a file that is not JSON Lines. */
const MAX_VALUE_LENGTH = 16 * MIB;
const MAX_VALUE_LINES = 500_000;

/** Reads JSON Lines a line at a time, or else one JSON value. An array stands for its items. `-` is stdin. */
export async function* readJsonValues(path: string): AsyncIterable<Placed> {
  const name = path === "-" ? "stdin" : path;
  const unread: { line: string; number: number }[] = [];
  let unreadLength = 0;
  let isLines = false;
  let number = 0;
  for await (const line of linesOf(path, name)) {
    number++;
    if (line === "") continue;
    const value: unknown = isLines || unread.length === 0 ? parse(line) : undefined;
    isLines ||= value !== undefined;
    if (isLines) yield* spread(value, `${name}, line ${number}`);
    else {
      unreadLength += line.length;
      if (unread.push({ line, number }) > MAX_VALUE_LINES || unreadLength > MAX_VALUE_LENGTH) throw tooLarge(name);
    }
  }
  if (isLines) return;
  if (unread.length === 0) throw new SealError("empty_file", `${name} is empty.`);
  const whole = parse(unread.map(({ line }) => line).join("\n"));
  if (whole !== undefined) return yield* spread(whole, name);
  // JSON Lines whose first line is damaged still has documents to save.
  const valueIn = (line: string): unknown => (line.startsWith("{") ? parse(line) : undefined);
  if (!unread.some(({ line }) => valueIn(line)))
    throw new SealError("invalid_json", `${name} is not JSON or JSON Lines in UTF-8.`);
  for (const { line, number } of unread) yield { place: `${name}, line ${number}`, value: valueIn(line) };
}

/** The file's one value, or `undefined` if it has more or none. */
export async function readJsonValue(path: string): Promise<unknown> {
  const values: unknown[] = [];
  for await (const { value } of readJsonValues(path)) if (values.push(value) > 1) return undefined;
  return values[0];
}

/** Not readline, which holds a line of any length. Trimming also drops a byte-order mark. */
async function* linesOf(path: string, name: string): AsyncIterable<string> {
  const input = path === "-" ? process.stdin : createReadStream(path);
  let begun = "";
  let afterReturn = false;
  try {
    for await (const chunk of input.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = (afterReturn ? chunk.replace(/^\n/, "") : chunk).split(/\r\n?|\n/);
      afterReturn = chunk.endsWith("\r");
      lines[0] = begun + lines[0];
      if (lines[0].length > MAX_VALUE_LENGTH) throw tooLarge(name);
      begun = lines.pop() ?? "";
      for (const line of lines) yield line.trim();
    }
  } catch (cause) {
    if (cause instanceof SealError) throw cause;
    throw new SealError("unreadable_file", `Cannot read ${path} (${(cause as NodeJS.ErrnoException).code}).`, {
      cause,
    });
  }
  yield begun.trim();
}

function tooLarge(name: string): SealError {
  const limit = `${MAX_VALUE_LENGTH / MIB} MiB or ${MAX_VALUE_LINES.toLocaleString("en")} lines`;
  const advice = "A larger file must be JSON Lines, with a whole document on each line from the first.";
  return new SealError("too_large", `${name} holds a value of more than ${limit}. ${advice}`);
}

function* spread(value: unknown, place: string): Iterable<Placed> {
  if (!Array.isArray(value)) return yield { place, value };
  for (const [at, item] of value.entries()) yield { place: `${place}, item ${at + 1}`, value: item };
}

/** A shorter one that is too deep costs little, and is refused as a document, which holds up no other. */
function parse(text: string): unknown {
  if (text.length > MIB && measureJson(text).depth > MAX_NESTING)
    throw new SealError("too_deep", `The file is nested deeper than ${MAX_NESTING} levels.`);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
