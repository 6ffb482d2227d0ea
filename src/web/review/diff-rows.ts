import { diffWordsWithSpace, parsePatch } from "diff";

/** How many more lines one tap shows at each end of a gap. */
export const CONTEXT_STEP = 20;
const GIT_CONTEXT = 3;
const MAX_MARKED_CHARACTERS = 500;

export type Range = [start: number, end: number];

export interface Line {
  kind: "added" | "removed" | "same";
  text: string;
  /** Its numbers in the old file and the new. */
  old?: number;
  new?: number;
  /** The file ends here without a line break. */
  unended?: boolean;
}

/** Unchanged lines that are not shown. After the last hunk, their number is known only once the file is. */
export interface Gap {
  kind: "gap";
  /** The hunk that it stands before. */
  index: number;
  count?: number;
}

export type Row = Line | Gap;

/** Names a line within one version of a diff. */
export function keyOf(line: Line): string {
  return line.new ? `n${line.new}` : `o${line.old}`;
}

/** `source` is the new file's lines, and `opened` says for each gap how many to show at either end. */
export function rowsOf(
  { patch, truncated }: { patch: string; truncated: boolean },
  source?: string[],
  opened: Record<number, number> = {},
): Row[] {
  const hunks = parsePatch(patch).flatMap((file) => file.hunks);
  const rows: Row[] = [];
  let [before, after] = [1, 1];

  function gap(index: number, count: number): void {
    const reach = source && source.length >= after + count - 1 ? (opened[index] ?? 0) : 0;
    const top = index === 0 ? 0 : Math.min(reach, count);
    const bottom = index === hunks.length ? 0 : Math.min(reach, count - top);
    const show = (from: number, to: number): void => {
      for (let at = from; at < to; at++)
        rows.push({ kind: "same", text: source?.[after + at - 1] ?? "", old: before + at, new: after + at });
    };
    show(0, top);
    if (count > top + bottom) rows.push({ kind: "gap", index, count: count - top - bottom });
    show(count - bottom, count);
  }

  for (const [index, hunk] of hunks.entries()) {
    gap(index, Math.max(0, hunk.newStart - after));
    [before, after] = [hunk.oldStart, hunk.newStart];
    for (const line of hunk.lines) {
      const text = line.slice(1);
      if (line[0] === "+") rows.push({ kind: "added", text, new: after++ });
      else if (line[0] === "-") rows.push({ kind: "removed", text, old: before++ });
      else if (line[0] === "\\") Object.assign(rows.at(-1) ?? {}, { unended: true });
      else rows.push({ kind: "same", text, old: before++, new: after++ });
    }
  }
  const mayGoOn =
    !truncated &&
    hunks
      .at(-1)
      ?.lines.slice(-GIT_CONTEXT)
      .every((line) => line[0] === " ");
  if (mayGoOn && source) gap(hunks.length, Math.max(0, source.length - after + 1));
  else if (mayGoOn) rows.push({ kind: "gap", index: hunks.length });
  return rows;
}

export function linesIn(text: string): string[] {
  return text ? text.replace(/\n$/, "").split("\n") : [];
}

/** For two columns: each removed line stands beside the added one that took its place. */
export function paired(rows: Row[]): (Gap | { kind: "pair"; left?: Line; right?: Line })[] {
  const pairs: ReturnType<typeof paired> = [];
  let waiting: { left?: Line; right?: Line }[] = [];
  for (const row of rows) {
    if (row.kind === "gap" || row.kind === "same") {
      waiting = [];
      pairs.push(row.kind === "gap" ? row : { kind: "pair", left: row, right: row });
    } else if (row.kind === "removed") {
      const pair = { kind: "pair", left: row } as const;
      waiting.push(pair);
      pairs.push(pair);
    } else {
      const pair = waiting.shift();
      if (pair) pair.right = row;
      else pairs.push({ kind: "pair", right: row });
    }
  }
  return pairs;
}

/** The words that differ, in lines that are mostly alike. */
export function changedWords(rows: Row[]): Map<Line, Range[]> {
  const marks = new Map<Line, Range[]>();
  for (const pair of paired(rows)) {
    if (pair.kind === "gap" || !pair.left || !pair.right || pair.left === pair.right) continue;
    const longer = Math.max(pair.left.text.trim().length, pair.right.text.trim().length);
    const parts =
      longer <= MAX_MARKED_CHARACTERS && diffWordsWithSpace(pair.left.text, pair.right.text, { maxEditLength: 40 });
    if (!parts) continue;
    const alike = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
    if (alike * 3 < longer) continue;
    for (const [line, own, other] of [
      [pair.left, "removed", "added"],
      [pair.right, "added", "removed"],
    ] as const) {
      let at = 0;
      const ranges = parts.flatMap((part): Range[] => {
        const start = at;
        if (!part[other]) at += part.value.length;
        return part[own] ? [[start, at]] : [];
      });
      marks.set(line, ranges);
    }
  }
  return marks;
}
