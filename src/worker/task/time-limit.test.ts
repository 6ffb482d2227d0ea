import { expect, onTestFinished, test, vi } from "vitest";
import { TimeLimit } from "./time-limit.ts";

test("time spent waiting for people, even for two at once, does not count", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const reached = vi.fn();
  const limit = new TimeLimit(100, reached);
  await vi.advanceTimersByTimeAsync(60);
  for (const wait of [500, 1_000]) void limit.notCounting(() => new Promise((resolve) => setTimeout(resolve, wait)));
  await vi.advanceTimersByTimeAsync(1_039);
  expect(reached).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(reached).toHaveBeenCalledOnce();
});
