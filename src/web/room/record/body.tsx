import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, use, useState } from "react";
import { HubError } from "../../../client/hub-error.ts";
import type { Part, PartBody } from "../../../protocol/parts.ts";
import { useHubEvent } from "../../connection/events.ts";
import { CopyButton } from "../../ui/copy.tsx";
import { Diff } from "../../ui/diff.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { revealed } from "../../ui/words.ts";
import { plainText } from "./ansi.ts";
import { Output } from "./output.tsx";
import { SourceContext } from "./source.ts";

const TAIL_CHARACTERS = 6_000;
const LIVE_MS = 1_000;

const boxClass = "min-w-0 divide-y overflow-hidden rounded-xl border bg-surface";
const linkClass = "font-medium text-accent-ink pointer-coarse:min-h-11";

/** What a step took in and gave, from the machine that ran it. `children` stand between the two. */
export default function Body({ part, children }: { part: Part; children: ReactNode }): ReactNode {
  const { id, live, fetchBody } = use(SourceContext);
  const [whole, setWhole] = useState(false);
  const { data, error, refetch, isPlaceholderData } = useQuery({
    queryKey: ["body", id, part.id, part.state, whole],
    queryFn: () => fetchBody?.(part.id, whole ? {} : { tail: TAIL_CHARACTERS }),
    staleTime: Infinity,
    placeholderData: keepPreviousData,
    refetchInterval: live && part.state === "running" && (part.hasOutput || part.kind === "thinking") && LIVE_MS,
  });
  useHubEvent("agent.updated", ({ status }) => error && status.state !== "offline" && void refetch());
  const onMore = whole && !isPlaceholderData ? undefined : () => setWhole(true);
  const code = error instanceof HubError ? error.code : "";
  return (
    <>
      <Contents part={part} body={data ?? { truncated: false }} onMore={onMore}>
        {children}
      </Contents>
      {!data && !error && <p className="text-muted text-xs">Loading…</p>}
      {error && (
        <p role="status" className="text-muted text-xs">
          {code === "host_offline" && "The details are kept on the machine that ran this. "}
          {error.message}{" "}
          {code !== "details_gone" && code !== "forbidden" && (
            <button type="button" onClick={() => refetch()} className={linkClass}>
              Try again
            </button>
          )}
        </p>
      )}
    </>
  );
}

function Contents({
  part,
  body,
  onMore,
  children,
}: {
  part: Part;
  body: PartBody;
  onMore?(): void;
  children: ReactNode;
}): ReactNode {
  const { input, output, exitCode, patch, text, image, truncated } = body;
  const isCommand = part.tool?.kind === "command";
  const isRunning = part.state === "running";
  const hasMore = truncated && onMore && output !== undefined && !isRunning;
  return (
    <>
      {patch && <Diff patch={patch} />}
      {image && (
        <img
          src={`data:${image.type};base64,${image.base64}`}
          alt={part.label}
          className="max-h-96 max-w-full self-start rounded-xl border object-contain"
        />
      )}
      {(input || output) && (
        <div className={boxClass}>
          {input && (
            <div className="flex items-start bg-sunken">
              <pre
                // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
                tabIndex={0}
                className="wrap-anywhere max-h-40 min-w-0 flex-1 self-center overflow-y-auto whitespace-pre-wrap py-2 pl-3 text-xs -outline-offset-2"
              >
                {isCommand && <span className="select-none text-muted">$ </span>}
                {revealed(input)}
              </pre>
              <CopyButton text={input} />
            </div>
          )}
          {output && <Output text={output} atEnd={isCommand || hasMore} />}
          {(exitCode !== undefined || hasMore || output?.includes("\n")) && !isRunning && (
            <div className="flex min-h-8 items-center gap-3 pl-3 text-muted text-xs">
              <span className="flex-1">
                {exitCode !== undefined && `Exit code ${exitCode}`}
                {!output && " · No output"}
              </span>
              {hasMore ? (
                <button type="button" onClick={onMore} className={`${linkClass} pr-3`}>
                  Show all output
                </button>
              ) : (
                output && <CopyButton text={plainText(output)} />
              )}
            </div>
          )}
        </div>
      )}
      {children}
      {text && (
        <div className="text-muted text-sm">
          <Markdown text={text} />
        </div>
      )}
      {truncated && !hasMore && !isRunning && <p className="text-muted text-xs">Part of this was too long to keep.</p>}
    </>
  );
}
