import fc from "fast-check";
import { expect, test } from "vitest";
import { firstSeq, lastSeq, newest, withCards, withMessages } from "./stretch.ts";

const run = (from, count) => Array.from({ length: count }, (_, index) => ({ seq: from + index }));

test("whatever pages and events arrive, a stretch has no gap or repeat, and takes all that touch it", () => {
  const page = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 8 }));
  fc.assert(
    fc.property(page, fc.array(page), (first, pages) => {
      let stretch = { messages: run(...first), cards: [] };
      for (const [from, count] of pages) {
        const [low, high] = [firstSeq(stretch), lastSeq(stretch)];
        const touches = from <= high + 1 && from + count >= low;
        const [start, end] = touches ? [Math.min(low, from), Math.max(high, from + count - 1)] : [low, high];
        stretch = withMessages(stretch, run(from, count));
        expect(stretch.messages).toEqual(run(start, end - start + 1));
      }
    }),
    { seed: 1 },
  );
});

test("late news does not reopen a card, and trimming keeps the open ones", () => {
  const card = (id, state) => ({ id, state, afterSeq: 1, createdAt: id });
  const held = { messages: run(1, 9), cards: [card("a", "answered")] };
  const stretch = withCards(held, [card("a", "open"), card("b", "open")]);
  expect(stretch.cards).toEqual([card("a", "answered"), card("b", "open")]);
  expect(newest(stretch, 2)).toEqual({ messages: run(8, 2), cards: [card("b", "open")] });
});
