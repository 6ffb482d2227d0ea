import fc from "fast-check";
import { expect, test } from "vitest";
import { HubError } from "../../client/hub-error.ts";
import { writeOnce } from "./write-once.ts";

test("whatever is lost and however it is edited between tries, one write stands, and it is the last", async () => {
  const fate = fc.constantFrom("answered", "request lost", "reply lost", "refused");
  await fc.assert(
    fc.asyncProperty(fc.array(fate), fc.array(fc.constantFrom("a", "b"), { minLength: 1 }), async (fates, edits) => {
      const rows = new Map();
      async function call(act) {
        const next = fates.shift() ?? "answered";
        if (next === "refused") throw new HubError(429, "slow_down", next);
        const result = next === "request lost" ? undefined : act();
        if (next !== "answered") throw new HubError(0, "unreachable", next);
        return result;
      }
      const write = {
        send: (text, id) => call(() => rows.get(id) ?? rows.set(id, { id, text }).get(id)),
        reconcile: (made, text) => (made.text === text ? made : call(() => void rows.delete(made.id))),
      };
      let kept;
      const id = { read: () => kept, keep: (value) => (kept = value) };
      let [tries, text] = [0, undefined];
      do text = edits[tries++ % edits.length];
      while (!(await writeOnce(write, text, id).catch(() => undefined)));
      expect([...rows.values()].map((row) => row.text)).toEqual([text]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
