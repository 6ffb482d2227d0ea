import { expect, test, vi } from "vitest";
import { HubError } from "./hub-error.ts";
import { untilAnswered } from "./retry.ts";

test("a caller who had already given up gets one attempt, and no retries", async () => {
  const call = vi
    .fn()
    .mockRejectedValueOnce(new HubError(0, "unreachable", "Away"))
    .mockResolvedValue("Retried");
  await expect(untilAnswered(call, AbortSignal.abort())).rejects.toThrow("Away");
});
