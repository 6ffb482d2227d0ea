import { type RefObject, useEffectEvent, useLayoutEffect, useRef } from "react";

const AT_END_PX = 8;
const GESTURE_MS = 1_000;
const UPWARD_KEYS = new Set(["ArrowUp", "PageUp", "Home"]);

interface FollowingOptions {
  viewport: RefObject<HTMLElement | null>;
  content: RefObject<HTMLElement | null>;
  following: boolean;
  /** Whether the last row is the newest there is. */
  endsAtPresent: boolean;
  /** After each scroll, and when the end comes to the reader: whether they are now at the end. */
  onScroll(following: boolean): void;
}

/**
 * Keeps a list at its end while `following`. Rows that change size also move the scroll position, as when a card
 * shrinks to a receipt. So in those moments only a gesture counts as leaving the end.
 */
export function useFollowing({ viewport, content, following, endsAtPresent, onScroll }: FollowingOptions): void {
  // A scroll must count before React has rendered it, or text that arrives in between would pull the reader back.
  const state = useRef({ following, top: 0, height: 0, resizes: 0, gestureAt: -Infinity }).current;

  const stayAtEnd = useEffectEvent(() => {
    const list = viewport.current;
    if (!list || !state.following) return;
    list.scrollTop = list.scrollHeight;
    state.top = list.scrollTop;
    state.height = list.scrollHeight;
  });

  // The end can come to the reader with no scroll event, as when the rows shrink until they all fit.
  const rejoinIfAtEnd = useEffectEvent((list: HTMLElement) => {
    if (state.following || !endsAtPresent || leftBelow(list) > AT_END_PX) return;
    state.following = true;
    onScroll(true);
  });

  const scrolled = useEffectEvent((list: HTMLElement) => {
    const { scrollTop, scrollHeight } = list;
    const byLayout =
      (state.resizes > 0 || scrollHeight !== state.height) && performance.now() - state.gestureAt > GESTURE_MS;
    const atEnd = endsAtPresent && leftBelow(list) <= AT_END_PX;
    state.following = atEnd || (state.following && (byLayout || scrollTop >= state.top));
    state.top = scrollTop;
    state.height = scrollHeight;
    if (byLayout) stayAtEnd();
    onScroll(state.following);
  });

  useLayoutEffect(() => {
    state.following = following;
    stayAtEnd();
  }, [following, state]);

  useLayoutEffect(() => {
    const list = viewport.current;
    const rows = content.current;
    if (!list || !rows) return;
    // Until the rows are measured their height is a guess, by which a long room can seem to fit.
    const guessedHeight = rows.offsetHeight;
    const sizes = new ResizeObserver(() => {
      state.resizes++;
      requestAnimationFrame(() => requestAnimationFrame(() => state.resizes--));
      if (rows.offsetHeight !== guessedHeight) rejoinIfAtEnd(list);
      stayAtEnd();
    });
    sizes.observe(list);
    sizes.observe(rows);

    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    function gesture(upward: boolean): void {
      if (upward) state.gestureAt = performance.now();
    }
    list.addEventListener("scroll", () => scrolled(list), options);
    list.addEventListener("wheel", ({ deltaY }) => gesture(deltaY < 0), options);
    list.addEventListener("touchmove", () => gesture(true), options);
    list.addEventListener("keydown", ({ key }) => gesture(UPWARD_KEYS.has(key)), options);
    list.addEventListener("pointerdown", ({ target }) => gesture(target === list), options);
    list.addEventListener("click", () => Object.assign(state, { gestureAt: -Infinity }), options);
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, [viewport, content, state]);
}

export function leftBelow({ scrollTop, scrollHeight, clientHeight }: HTMLElement): number {
  return scrollHeight - scrollTop - clientHeight;
}
