import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { deferred } from "../../../test/harness/hub.ts";
import { Slots } from "./slots.ts";

/** Rooms whose turns open cards and end when they are told to. The even ones are the owner's. */
function host(size, maxWaiting) {
  const slots = new Slots(size, maxWaiting);
  const turns = new Map();
  const crowdedOut = [];
  function start(room) {
    if (turns.has(room)) return;
    const turn = { isOwners: room % 2 === 0, over: deferred(), cards: [], asking: 0, begun: false };
    turns.set(room, turn);
    function crowdOut() {
      const guestsWait = [...turns.values()].some((each) => !each.isOwners && each.cards.length > 0);
      crowdedOut.push({ beforeAGuest: turn.isOwners && guestsWait });
      end(room);
    }
    void slots.whenFree({ roomId: `${room}`, showWait() {}, crowdOut }, () => {
      turn.begun = true;
      return turn.over.promise;
    });
  }
  function ask(room) {
    const [turn, card] = [turns.get(room), deferred()];
    if (!turn?.begun) return;
    turn.cards.push(card);
    turn.asking++;
    void slots.whileAsking(`${room}`, turn.isOwners, () => card.promise).then(() => turn.asking--);
  }
  function end(room) {
    const turn = turns.get(room);
    if (!turn?.begun) return;
    turns.delete(room);
    for (const each of [...turn.cards, turn.over]) each.resolve();
  }
  const answer = (room) => turns.get(room)?.cards.shift()?.resolve();
  return { slots, turns, crowdedOut, moves: { start, ask, answer, end } };
}

test("whatever rooms do, the limits hold, no slot idles while a turn wants one, and none is lost", async () => {
  const move = fc.tuple(fc.constantFrom("start", "ask", "ask", "answer", "answer", "end"), fc.nat(3));
  const limit = fc.integer({ min: 1, max: 2 });
  const moves = fc.array(move, { maxLength: 60, size: "max" });
  const property = fc.asyncProperty(limit, limit, moves, async (size, maxWaiting, played) => {
    const { slots, turns, crowdedOut, moves } = host(size, maxWaiting);
    const count = (matches) => [...turns.values()].filter(matches).length;
    for (const [name, room] of played) {
      moves[name](room);
      await setImmediate();
      const working = count(({ begun, asking }) => begun && asking === 0);
      const couldWork = count(({ cards }) => cards.length === 0);
      expect(working).toBe(Math.min(size, couldWork));
      expect(slots.free).toBe(size - working);
      expect(count(({ cards }) => cards.length > 0)).toBeLessThanOrEqual(maxWaiting);
      expect(count(({ begun }) => begun)).toBeLessThanOrEqual(size + maxWaiting);
    }
    expect(crowdedOut.filter(({ beforeAGuest }) => beforeAGuest)).toEqual([]);
  });
  await fc.assert(property);
});
