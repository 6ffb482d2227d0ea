import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { HubError } from "../../client/hub-error.ts";
import { Button } from "../ui/button.tsx";
import { Loaded } from "../ui/states.tsx";
import { counted, revealed } from "../ui/words.ts";
import { linesIn } from "./diff-rows.ts";
import { FilePath } from "./file-path.tsx";
import { Picture } from "./picture.tsx";
import { fileQuery, matchesQuery, type Where } from "./queries.ts";
import { Remark } from "./remark.tsx";
import { Code, coloured } from "./syntax.tsx";

const LINES_AROUND = 500;

const centre = (element: HTMLElement | null): void => element?.scrollIntoView({ block: "center" });

/** A path that is not there may be the end of one that is, as when an answer gives only a file's name. */
export function FileViewer({ where, path, line }: { where: Where; path: string; line?: number }): ReactNode {
  const file = useQuery(fileQuery(where, path));
  if (file.error instanceof HubError && file.error.status === 404)
    return (
      <>
        <Remark>The room's directory has no {revealed(path)}.</Remark>
        <Matches where={where} query={path.slice(path.lastIndexOf("/") + 1).slice(0, 300)} line={line} replace />
      </>
    );
  return (
    <Loaded query={file}>
      {(content) =>
        content.binary ? (
          <Picture content={content} caption={path} />
        ) : (
          <>
            <Source text={content.text} path={path} line={line} />
            {content.bytes === 0 && <Remark>This file is empty.</Remark>}
            {content.truncated && <Remark>Only the first megabyte of this file is shown.</Remark>}
          </>
        )
      }
    </Loaded>
  );
}

export function Matches({
  where,
  query,
  line,
  replace,
}: {
  where: Where;
  query: string;
  line?: number;
  replace?: boolean;
}): ReactNode {
  return (
    <Loaded
      query={useQuery(matchesQuery(where, query))}
      empty={<Remark>No file matches. Ignored files are only in the tree.</Remark>}
    >
      {(matches) => (
        <ul aria-label="Matching files" className="divide-y border-b bg-surface">
          {matches.map(({ path }) => (
            <li key={path}>
              <Link
                to="/rooms/$roomId/agents/$handle/files"
                params={where}
                search={{ path, line }}
                replace={replace}
                className="flex min-h-12 items-center px-3 py-1.5 -outline-offset-2 hover:bg-sunken"
              >
                <FilePath path={path} />
              </Link>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

function Source({ text, path, line }: { text: string; path: string; line?: number }): ReactNode {
  const lines = useMemo(() => coloured(linesIn(text), path), [text, path]);
  const middle = Math.min(line ?? 0, lines.length);
  const [from, setFrom] = useState(Math.max(0, middle - LINES_AROUND));
  const [to, setTo] = useState(middle + LINES_AROUND);
  const more = (count: number, where: string, show: () => void): ReactNode =>
    count > 0 && (
      <Button variant="quiet" className="w-full font-sans" onClick={show}>
        Show more: {counted(count, "line")} {where}
      </Button>
    );
  return (
    <div className="bg-surface py-1 font-mono text-xs leading-5">
      {more(from, "above", () => setFrom(Math.max(0, from - 2 * LINES_AROUND)))}
      {lines.slice(from, to).map((tokens, index) => {
        const number = from + index + 1;
        return (
          <div
            key={number}
            ref={number === line ? centre : undefined}
            aria-current={number === line || undefined}
            className={clsx("flex pr-2", number === line && "bg-accent-soft")}
          >
            <span className="w-13 shrink-0 select-none pr-3 text-right text-muted">{number}</span>
            <span className="wrap-anywhere min-w-0 whitespace-pre-wrap [tab-size:2]">
              <Code tokens={tokens} />
            </span>
          </div>
        );
      })}
      {more(lines.length - to, "below", () => setTo(to + 2 * LINES_AROUND))}
    </div>
  );
}
