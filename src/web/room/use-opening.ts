import { type RefObject, useCallback, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { VirtualizerHandle } from "virtua";
import { toast } from "../ui/toast.tsx";

/** The row that a room opens on instead of its end. */
export interface Opening {
  index: number;
  align: "start" | "center";
  /** The search that led to it. */
  query: string | undefined;
}

/** Scrolls to the opening row. The `ref` returned is for that row, and goes on to the match in it. */
export function useOpening(
  list: RefObject<VirtualizerHandle | null>,
  opening: Opening | undefined,
): (row: HTMLElement | null) => (() => void) | undefined {
  const open = useEffectEvent(() => opening && list.current?.scrollToIndex(opening.index, { align: opening.align }));
  useLayoutEffect(() => void open(), []);

  // Older rows may have been put in front by the time the match is known.
  const state = useRef({ index: 0, shownAt: -1 }).current;
  state.index = opening?.index ?? 0;
  const query = opening?.query;
  return useCallback(
    (row) => {
      if (!row || !query) return undefined;
      async function mark(within: HTMLElement, sought: string): Promise<void> {
        const below = (await import("./mark-matches.ts")).markMatches(within, sought);
        const height = list.current?.viewportSize || innerHeight;
        if (below === undefined || below === state.shownAt || within.offsetHeight < height * 0.8) return;
        state.shownAt = below;
        list.current?.scrollToIndex(state.index, { align: "start", offset: below - height / 3 });
      }
      // Markdown and code are drawn again once what formats them has loaded.
      const redrawing = new MutationObserver(() => mark(row, query).catch(toast));
      redrawing.observe(row, { childList: true, subtree: true });
      mark(row, query).catch(toast);
      return () => redrawing.disconnect();
    },
    [list, query, state],
  );
}
