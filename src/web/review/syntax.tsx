import { clsx } from "clsx";
import type { ReactNode } from "react";
import { lowlight } from "../ui/highlighted.tsx";
import { revealed } from "../ui/words.ts";
import type { Range } from "./diff-rows.ts";

/** More is shown plain, since colouring it would stall a phone. */
const MAX_CHARACTERS = 100_000;
const MAX_LINE_CHARACTERS = 2_000;

export interface Token {
  text: string;
  className?: string;
}

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** The tokens of each line. They are coloured together, so that a comment or a string can span several. */
export function coloured(lines: string[], path: string): Token[][] {
  const language = /[^./]*$/.exec(path)?.[0].toLowerCase() ?? "";
  const code = lines.join("\n");
  const tooLong = code.length > MAX_CHARACTERS || lines.some(({ length }) => length > MAX_LINE_CHARACTERS);
  if (tooLong || !lowlight.registered(language)) return lines.map((text) => [{ text }]);
  const result: Token[][] = [[]];
  function walk(node: Node, className?: string): void {
    if (node.type === "element")
      for (const child of node.children) walk(child, clsx(node.properties.className as string[]));
    if (node.type !== "text") return;
    for (const [index, text] of node.value.split("\n").entries()) {
      if (index > 0) result.push([]);
      result.at(-1)?.push({ text, className });
    }
  }
  for (const node of lowlight.highlight(language, code).children) walk(node);
  return result;
}

/** One line of code, with `marks` drawn in `markClass`. */
export function Code({
  tokens,
  marks = [],
  markClass,
}: {
  tokens: Token[];
  marks?: Range[];
  markClass?: string;
}): ReactNode {
  let end = 0;
  return tokens.flatMap(({ text, className }) => {
    const start = end;
    end += text.length;
    const cuts = [...new Set([start, ...marks.flat().filter((at) => at > start && at < end), end])];
    return cuts.slice(0, -1).map((from, index) => (
      <span
        key={from}
        className={clsx(className, marks.some(([a, b]) => a <= from && from < b) && markClass) || undefined}
      >
        {revealed(text.slice(from - start, (cuts[index + 1] ?? end) - start))}
      </span>
    ));
  });
}
