import { ArrowDown } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { Button, IconButton } from "../ui/button.tsx";
import type { Row } from "./rows.ts";
import { leftBelow, useFollowing } from "./use-following.ts";
import { type Opening, useOpening } from "./use-opening.ts";

const NEAR_EDGE_PX = 1_600;

interface ScrollerProps {
  rows: Row[];
  opening: Opening | undefined;
  following: boolean;
  endsAtPresent: boolean;
  /** A card waits for me at the end. */
  needsMe: boolean;
  /** After each scroll: the last message that has been passed or is whole in view. */
  onSeen(seq: number): void;
  onFollow(following: boolean): void;
  onNearEdge(edge: "older" | "newer"): void;
  onJumpToEnd(): void;
  children(row: Row): ReactNode;
}

/** Draws only the rows in view. While `following`, it stays at the end as they grow; otherwise nothing moves the reader. */
export function Scroller({
  rows,
  opening,
  needsMe,
  onSeen,
  following,
  endsAtPresent,
  onFollow,
  onNearEdge,
  onJumpToEnd,
  children,
}: ScrollerProps): ReactNode {
  const viewport = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const prepended = usePrepended(rows);
  const [lastFocused, setLastFocused] = useState<string>();

  useFollowing({
    viewport,
    content,
    following,
    endsAtPresent,
    onScroll(follows) {
      onFollow(follows);
      if (!viewport.current) return;
      const cutOff = list.current?.findItemIndex(viewport.current.scrollTop + viewport.current.clientHeight) ?? 0;
      onSeen(rows.slice(0, cutOff).findLast((row) => row.kind === "message")?.message.seq ?? 0);
      if (leftBelow(viewport.current) < NEAR_EDGE_PX) onNearEdge("newer");
      if (viewport.current.scrollTop < NEAR_EDGE_PX && !follows) onNearEdge("older");
    },
  });

  const opened = useOpening(list, opening);

  // These can hold a half-written answer or an open sheet, which must outlast being scrolled out of view.
  const inUse = rows.flatMap((row, index) =>
    row.key === lastFocused || (row.kind === "card" && row.card.state === "open") ? index : [],
  );
  return (
    <>
      <section
        ref={viewport}
        aria-label="Messages"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="flex min-h-0 flex-1 flex-col overflow-y-auto overflow-x-hidden overscroll-contain -outline-offset-2 [overflow-anchor:none]"
      >
        <div ref={content} className="mt-auto shrink-0 pb-3">
          <Virtualizer
            ref={list}
            scrollRef={viewport}
            data={rows}
            shift={prepended}
            keepMounted={inUse}
            bufferSize={600}
          >
            {(row, index) => (
              <div
                key={row.key}
                ref={index === opening?.index ? opened : undefined}
                onFocusCapture={() => setLastFocused(row.key)}
                // The virtualizer turns pointer events off while it scrolls, which live text makes it do all the time.
                className="pointer-events-auto mx-auto max-w-3xl px-3 md:px-5"
              >
                {children(row)}
              </div>
            )}
          </Virtualizer>
        </div>
      </section>
      {!following && needsMe && (
        <Button
          icon={ArrowDown}
          onClick={onJumpToEnd}
          className="absolute right-4 bottom-3 border border-attention bg-attention-soft! text-attention-ink! shadow-md"
        >
          A card needs you
        </Button>
      )}
      {!following && !needsMe && (
        <IconButton
          icon={ArrowDown}
          label="Jump to newest"
          onClick={onJumpToEnd}
          className="absolute right-4 bottom-3 border bg-surface shadow-md"
        />
      )}
    </>
  );
}

/** Whether the last change to the rows put older ones in front. */
function usePrepended(rows: Row[]): boolean {
  const [last, setLast] = useState({ rows, prepended: false });
  if (last.rows === rows) return last.prepended;
  const prepended = rows.findIndex(({ key }) => key === last.rows[0]?.key) > 0;
  setLast({ rows, prepended });
  return prepended;
}
