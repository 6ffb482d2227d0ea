import { pino } from "pino";
import { expect, test, vi } from "vitest";
import { limitRepeats } from "./log.ts";

test("a failure that repeats is logged ten times a minute, and hides no other", () => {
  const lines = [];
  const log = pino({ hooks: { logMethod: limitRepeats() } }, { write: (line) => lines.push(JSON.parse(line).msg) });
  for (let n = 0; n < 100; n++) log.error({ n }, "Down");
  log.error("Another");
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 61_000);
  log.error("Down");
  clock.mockRestore();
  expect(lines).toEqual([...Array(10).fill("Down"), expect.stringContaining("keeps happening"), "Another", "Down"]);
});
