import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { SealError } from "../seal-error.ts";

/** A value from a file, or `undefined` where a line of it is not JSON. */
export interface Placed {
  place: string;
  value: unknown;
}

/** Reads JSON Lines a line at a time, or else one JSON value. An array stands for its items. `-` is stdin. */
export async function* readJsonValues(path: string): AsyncIterable<Placed> {
  const name = path === "-" ? "stdin" : path;
  const unread: { line: string; place: string }[] = [];
  let isLines = false;
  let number = 0;
  for await (const line of linesOf(path)) {
    number++;
    if (line === "") continue;
    const place = `${name}, line ${number}`;
    const value = parse(line);
    isLines ||= unread.length === 0 && value !== undefined;
    if (isLines) yield* spread(value, place);
    else unread.push({ line, place });
  }
  if (isLines) return;
  if (unread.length === 0) throw new SealError("empty_file", `${name} is empty.`);
  const whole = parse(unread.map(({ line }) => line).join("\n"));
  if (whole !== undefined) return yield* spread(whole, name);
  // JSON Lines whose first line is damaged still has documents to save.
  const lines = unread.map(({ line, place }) => ({ place, value: line.startsWith("{") ? parse(line) : undefined }));
  if (!lines.some(({ value }) => value))
    throw new SealError("invalid_json", `${name} is not JSON or JSON Lines in UTF-8.`);
  yield* lines;
}

export async function readJsonValue(path: string): Promise<unknown> {
  const values: unknown[] = [];
  for await (const { value } of readJsonValues(path)) values.push(value);
  return values.length === 1 ? values[0] : values;
}

/** Trimming also drops a byte-order mark. */
async function* linesOf(path: string): AsyncIterable<string> {
  const input = path === "-" ? process.stdin : createReadStream(path);
  try {
    for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) yield line.trim();
  } catch (cause) {
    throw new SealError("unreadable_file", `Cannot read ${path} (${(cause as NodeJS.ErrnoException).code}).`, {
      cause,
    });
  }
}

function spread(value: unknown, place: string): Placed[] {
  if (!Array.isArray(value)) return [{ place, value }];
  return value.map((item, at) => ({ place: `${place}, item ${at + 1}`, value: item }));
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
