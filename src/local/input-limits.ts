import type { Readable } from "node:stream";

export const MIB = 1024 * 1024;

/** How deep a request or a file of settings may be nested. */
export const MAX_NESTING = 64;

/** Measures JSON before it is parsed, since parsing takes up to 40 times its size. `items` are those of lists and objects. */
export function measureJson(text: string): { depth: number; items: number } {
  let [level, depth, items] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === ",") items++;
    else if (character === "]" || character === "}") level--;
    else if (character === "[" || character === "{") {
      depth = Math.max(depth, ++level);
      items++;
    }
  }
  return { depth, items };
}

/** Finds the next quote that an odd number of backslashes does not escape. */
function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** Stops reading at the limit, so an endless input is refused as quickly as a large one. */
export async function readUpTo(maxBytes: number, input: Readable, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`${name} is larger than the limit of ${maxBytes / MIB} MiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readStdin(maxBytes: number = MIB): Promise<string> {
  return new TextDecoder().decode(await readUpTo(maxBytes, process.stdin, "The text on stdin"));
}
