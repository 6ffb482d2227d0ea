import { LIMITS, storable } from "../../protocol/values.ts";

const PART_CHARACTERS = 16_000;
const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;

interface Block {
  text: string;
  /** For a code block, its first line and the line that would close it. */
  fence?: { opening: string; closing: string };
}

/**
 * An answer as messages of about `size` characters, cut between lines and never inside a code block.
 * Only a block too long for any message is cut, and each piece of it is then fenced again.
 */
export function splitAnswer(
  answer: string,
  size = PART_CHARACTERS,
  limit: number = LIMITS.messageCharacters,
): string[] {
  const pieces = blocksOf(storable(answer)).flatMap((block) =>
    block.fence ? fitCode(block, block.fence, limit) : cut(block.text, size),
  );
  return pack(pieces, size).filter((part) => part.trim());
}

/** Each code block whole, and each other line alone. */
function blocksOf(text: string): Block[] {
  const blocks: Block[] = [];
  let open: { block: Block; marks: string } | undefined;
  for (const line of linesOf(text)) {
    const [, marks, rest] = FENCE.exec(line) ?? [];
    if (open) {
      open.block.text += line;
      if (marks?.startsWith(open.marks) && !rest?.trim()) open = undefined;
      continue;
    }
    const block: Block = { text: line, fence: marks ? { opening: line, closing: `${marks}\n` } : undefined };
    blocks.push(block);
    if (marks) open = { block, marks };
  }
  return blocks;
}

function fitCode({ text }: Block, { opening, closing }: NonNullable<Block["fence"]>, limit: number): string[] {
  const room = limit - opening.length - closing.length - 1;
  if (text.length <= limit || room < limit / 2) return cut(text, limit);
  const lines = linesOf(text.slice(opening.length));
  if (lines.at(-1)?.trim().startsWith(closing.trim())) lines.pop();
  const bodies = pack(
    lines.flatMap((line) => cut(line, room)),
    room,
  );
  return bodies.map((body) => `${opening}${body.replace(/\n?$/, "\n")}${closing}`);
}

function pack(pieces: string[], size: number): string[] {
  const packed: string[] = [];
  for (const piece of pieces) {
    const last = packed.at(-1);
    if (last !== undefined && last.length + piece.length <= size) packed[packed.length - 1] = last + piece;
    else packed.push(piece);
  }
  return packed;
}

/** Cuts after a space where there is one, and never between the halves of a character. */
function cut(text: string, size: number): string[] {
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > size) {
    const head = rest.slice(0, size).replace(/[\uD800-\uDBFF]$/, "");
    const end = head.lastIndexOf(" ") + 1 || head.length;
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pieces, rest];
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}
