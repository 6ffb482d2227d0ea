import { matchesIn } from "../../protocol/search.ts";

/** Colours what a search found in a message as it is drawn. Returns how far below the row's top the first match is. */
export function markMatches(row: HTMLElement, query: string): number | undefined {
  const walker = document.createTreeWalker(row.querySelector("article") ?? row, NodeFilter.SHOW_TEXT);
  const pieces: { node: Node; start: number }[] = [];
  let text = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    pieces.push({ node, start: text.length });
    text += node.textContent;
  }
  const ranges = matchesIn(text, query).map(([from, to]) => {
    const [first, last] = [pieces.findLast(({ start }) => start <= from), pieces.findLast(({ start }) => start < to)];
    const range = new Range();
    if (first) range.setStart(first.node, from - first.start);
    if (last) range.setEnd(last.node, to - last.start);
    return range;
  });
  CSS.highlights?.set("sought", new Highlight(...ranges));
  const [range] = ranges;
  if (!range) return undefined;
  const { top, left } = range.getBoundingClientRect();
  const code = range.startContainer.parentElement?.closest("pre");
  code?.scrollBy({ left: left - code.getBoundingClientRect().left - code.clientWidth / 3 });
  return Math.round(top - row.getBoundingClientRect().top);
}
