import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { UnfoldVertical } from "lucide-react";
import { Fragment, type MouseEvent, type ReactNode, useMemo, useState } from "react";
import { newClientId } from "../../client/client-id.ts";
import type { ChangedFile } from "../../protocol/review.ts";
import { Button } from "../ui/button.tsx";
import { Problem } from "../ui/states.tsx";
import { counted } from "../ui/words.ts";
import { about, type LineComment } from "./comment.ts";
import { CommentBox } from "./comment-box.tsx";
import {
  CONTEXT_STEP,
  changedWords,
  type Gap,
  keyOf,
  type Line,
  linesIn,
  paired,
  type Row,
  rowsOf,
} from "./diff-rows.ts";
import { isWritten, useComments } from "./drafts.ts";
import { type Reviewed, sideQuery } from "./queries.ts";
import { Code, coloured, type Token } from "./syntax.tsx";

const FIRST_ROWS = 400;
const MORE_ROWS = 1_000;

const LOOKS = {
  added: { sign: "+", row: "bg-good-soft", mark: "bg-good/15 dark:bg-good/35" },
  removed: { sign: "−", row: "bg-danger-soft", mark: "bg-danger/12 dark:bg-danger/35" },
  same: { sign: "", row: "", mark: "" },
};

interface DiffViewProps {
  reviewed: Reviewed;
  file: ChangedFile;
  diff: { patch: string; truncated: boolean };
  split: boolean;
  /** Whether the reader may see more of the file than the diff has. */
  expands: boolean;
}

/** One file's lines, on which comments are written. */
export function DiffView({ reviewed, file, diff, split, expands }: DiffViewProps): ReactNode {
  const [opened, setOpened] = useState<Record<number, number>>();
  const [limit, setLimit] = useState(FIRST_ROWS);
  const whole = useQuery({ ...sideQuery(reviewed, file, "after"), enabled: opened !== undefined });
  const all = useMemo(() => rowsOf(diff, whole.data && linesIn(whole.data.text), opened), [diff, whole.data, opened]);
  const rows = useMemo(() => all.slice(0, limit), [all, limit]);
  const code = useMemo(() => drawn(rows, file.path), [rows, file.path]);
  const { here, covered, tap, box } = useLineComments(reviewed, file, rows);

  const cell = (line: Line | undefined, side?: "old" | "new"): ReactNode =>
    line ? (
      // biome-ignore lint/a11y/noStaticElementInteractions lint/a11y/useKeyWithClickEvents: the line's number is its button
      <div
        className={clsx(
          "flex min-w-0 cursor-pointer pr-2",
          covered.has(line) ? "bg-accent-soft" : LOOKS[line.kind].row,
        )}
        onClick={(event) => tap(line, event)}
      >
        <button
          type="button"
          data-repeats
          aria-label={`Comment on ${line.new ? "line" : "removed line"} ${line.new ?? line.old}`}
          className="flex w-10 shrink-0 select-none justify-end text-muted -outline-offset-2 hover:text-accent-ink"
        >
          {side ? line[side] : (line.new ?? line.old)}
        </button>
        <span className="w-5 shrink-0 select-none text-center text-muted">{LOOKS[line.kind].sign}</span>
        <span className="wrap-anywhere min-w-0 whitespace-pre-wrap [tab-size:2]">
          {code.get(line)}
          {line.unended && line.kind !== "same" && (
            <span className="select-none pl-2 font-sans text-muted">no line break</span>
          )}
        </span>
      </div>
    ) : (
      <div className="bg-sunken/60" />
    );
  const under = (...lines: (Line | undefined)[]): ReactNode =>
    here.filter(({ to }) => lines.some((line) => line && keyOf(line) === to)).map(box);
  const gap = ({ index, count }: Gap): ReactNode =>
    (expands || count) && (
      <button
        key={`gap ${index}`}
        type="button"
        data-repeats
        disabled={!expands}
        onClick={() => setOpened({ ...opened, [index]: (opened?.[index] ?? 0) + CONTEXT_STEP })}
        className="flex min-h-9 w-full items-center gap-2 bg-sunken px-3 font-sans text-muted -outline-offset-2 enabled:hover:text-accent-ink pointer-fine:min-h-7"
      >
        <UnfoldVertical className="size-4" />
        {count ? counted(count, "unchanged line") : "Show what follows"}
      </button>
    );
  const unplaced = here.filter(({ to }) => !rows.some((row) => row.kind !== "gap" && keyOf(row) === to));

  return (
    <div className="bg-surface font-mono text-xs leading-6">
      <Problem
        error={
          whole.error ??
          (whole.data?.truncated ? "Unchanged lines can be shown only in a file's first megabyte." : null)
        }
      />
      {(split ? paired(rows) : rows).map((row) => {
        if (row.kind === "gap") return gap(row);
        const lines = row.kind === "pair" ? [row.left, row.right] : [row];
        return (
          <Fragment key={lines.map((line) => line && keyOf(line)).join()}>
            {row.kind === "pair" ? (
              <div className="grid grid-cols-2 divide-x">
                {cell(row.left, "old")}
                {cell(row.right, "new")}
              </div>
            ) : (
              cell(row)
            )}
            {under(...lines)}
          </Fragment>
        );
      })}
      {unplaced.filter(isWritten).map(box)}
      {all.length > limit && (
        <Button variant="quiet" className="w-full font-sans" onClick={() => setLimit(limit + MORE_ROWS)}>
          Show more: {counted(all.length - limit, "line")} left
        </Button>
      )}
    </div>
  );
}

/** Each side of each stretch between gaps is coloured as the piece of a file that it is. */
function drawn(rows: Row[], path: string): Map<Line, ReactNode> {
  const stretches: Line[][] = [[]];
  for (const row of rows) row.kind === "gap" ? stretches.push([]) : stretches.at(-1)?.push(row);
  const tokens = new Map<Line, Token[]>();
  for (const lines of stretches.flatMap((each) => [each.filter((line) => line.old), each.filter((line) => line.new)])) {
    const colours = coloured(
      lines.map(({ text }) => text),
      path,
    );
    for (const [at, line] of lines.entries()) tokens.set(line, colours[at] ?? []);
  }
  const marks = changedWords(rows);
  return new Map(
    [...tokens].map(([line, each]) => [
      line,
      <Code key="code" tokens={each} marks={marks.get(line)} markClass={LOOKS[line.kind].mark} />,
    ]),
  );
}

interface LineComments {
  /** Those on this version of the file. */
  here: LineComment[];
  covered: Set<Row>;
  tap(line: Line, event: MouseEvent): void;
  box(comment: LineComment): ReactNode;
}

/** A tap starts a comment. A tap on another line, before anything is typed or with Shift, stretches it to there. */
function useLineComments(reviewed: Reviewed, { path, version }: ChangedFile, rows: Row[]): LineComments {
  const [comments, setComments] = useComments(reviewed);
  const [editing, setEditing] = useState<{ id: string; anchor: string }>();
  const here = comments.filter((each) => each.version === version && (isWritten(each) || each.id === editing?.id));
  function between(...keys: [string, string]): Line[] {
    const ends = keys.map((key) => rows.findIndex((row) => row.kind !== "gap" && keyOf(row) === key));
    return ends.includes(-1)
      ? []
      : rows.slice(Math.min(...ends), Math.max(...ends) + 1).filter((row) => row.kind !== "gap");
  }
  const put = (comment: LineComment): void =>
    setComments(comments.map((each) => (each.id === comment.id ? comment : each)));
  return {
    here,
    covered: new Set(here.flatMap(({ from, to }) => between(from, to))),
    tap(line, { shiftKey }) {
      if (!shiftKey && getSelection()?.isCollapsed === false) return;
      const open = here.find(({ id }) => id === editing?.id);
      const [first = line, ...rest] = editing ? between(editing.anchor, keyOf(line)) : [];
      if (open && (shiftKey || !isWritten(open))) return put({ ...open, ...about([first, ...rest]) });
      const id = newClientId();
      setComments([...comments.filter(isWritten), { id, path, version, text: "", ...about([line]) }]);
      setEditing({ id, anchor: keyOf(line) });
    },
    box: (comment) => (
      <CommentBox
        key={comment.id}
        comment={comment}
        editing={comment.id === editing?.id}
        onEdit={(on) => setEditing(on ? { id: comment.id, anchor: comment.from } : undefined)}
        onChange={put}
        onDelete={() => setComments(comments.filter(({ id }) => id !== comment.id))}
      />
    ),
  };
}
