export type Piece =
  | { kind: "text" | "code" | "mention"; text: string }
  | { kind: "link"; text: string; href: string }
  | { kind: "fence"; text: string; language: string | undefined };

const FENCE =
  /^ {0,3}(?<fence>`{3,})(?<info>[^`\n]*)\n(?<block>[\s\S]*?)(?:^ {0,3}\k<fence>`*[ \t]*$\n?|\n?(?![\s\S])|\k<fence>[ \t]*$\n?)/;
const SPAN = /(?<!`)(?<ticks>`{1,3})(?!`)(?<span>[^\n]*?[^`\n])\k<ticks>(?!`)/;
const LABELLED_LINK = /(?<![\w\])])\[(?<label>[^[\]\n]+)\]\((?<target>https?:\/\/[^\s()]+)\)/;
const ADDRESS = /\b(?<address>https?:\/\/(?:[^\s<>"`()]|\([^\s<>"`()]*\))+(?<![.,;:!?'\]}*]))/;
const MENTION = /(?<![\w@./])@[a-z0-9](?:[\w.-]*\w)?(?![\w/])/;
const MARKED = new RegExp([FENCE, SPAN, LABELLED_LINK, ADDRESS, MENTION].map(({ source }) => source).join("|"), "gim");

/** What a person typed. Only code spans, fences, links and mentions mean anything: every other mark is kept. */
export function typedPieces(typed: string): Piece[] {
  const text = typed.replaceAll("\r\n", "\n");
  const pieces: Piece[] = [];
  let done = 0;
  for (const { 0: whole, index, groups = {} } of text.matchAll(MARKED)) {
    const before = text.slice(done, index);
    pieces.push({ kind: "text", text: groups.fence ? before.replace(/\n$/, "") : before }, pieceOf(whole, groups));
    done = index + whole.length;
  }
  pieces.push({ kind: "text", text: text.slice(done) });
  return pieces.filter((piece) => piece.kind !== "text" || piece.text);
}

function pieceOf(whole: string, { block, info, span, label, target, address }: Record<string, string>): Piece {
  if (block !== undefined)
    return { kind: "fence", text: block.replace(/\n$/, ""), language: info?.trim() || undefined };
  if (span) return { kind: "code", text: span };
  const href = target ?? address;
  return href ? { kind: "link", text: label ?? href, href } : { kind: "mention", text: whole };
}
