import { expect, test, vi } from "vitest";
import { HubError } from "./hub-error.ts";
import { untilAnswered, waitForHub } from "./retry.ts";

test("a caller who had already given up gets one attempt, and no retries", async () => {
  const call = vi
    .fn()
    .mockRejectedValueOnce(new HubError(0, "unreachable", "Away"))
    .mockResolvedValue("Retried");
  await expect(untilAnswered(call, AbortSignal.abort())).rejects.toThrow("Away");
});

test("a program that starts behind a proxy waits out its 502s, says so once, and stops at a refusal", async () => {
  const away = new HubError(502, "unexpected_reply", "Bad gateway.");
  const call = vi.fn().mockRejectedValueOnce(away).mockRejectedValueOnce(away).mockResolvedValueOnce("Up");
  const say = vi.fn();
  expect(await waitForHub(call, say)).toBe("Up");
  call.mockRejectedValue(new HubError(401, "unauthorized", "Revoked."));
  await expect(waitForHub(call, say)).rejects.toThrow("Revoked.");
  expect(say.mock.calls).toEqual([["Bad gateway. Waiting for it."]]);
});
