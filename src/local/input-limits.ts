import type { Readable } from "node:stream";

export const MIB = 1024 * 1024;

/** How deep a request or a file of settings may be nested. */
export const MAX_NESTING = 64;

/** Measures JSON before it is parsed, since parsing takes up to 40 times its size. `items` are those of lists and objects. */
export function measureJson(text: string): { depth: number; items: number } {
  let [level, depth, items, inString] = [0, 0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === "\\" ? 1 : 0;
    else if (character === ",") items++;
    else if (character === "]" || character === "}") level--;
    else if (character === "[" || character === "{") {
      depth = Math.max(depth, ++level);
      items++;
    }
  }
  return { depth, items };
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
