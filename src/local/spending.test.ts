import { afterEach, expect, test, vi } from "vitest";
import { scratchDirectory } from "../../test/harness/scratch.ts";
import { SpendingLedger } from "./spending.ts";

afterEach(() => vi.useRealTimers());

test("limits hold for all and for each guest until local midnight, and charges stay until the hub has them", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(2025, 5, 1, 23, 59) });
  const home = scratchDirectory();
  const open = () => new SpendingLedger(home, "agent", { totalUsd: 5, perPersonUsd: 1 });
  const spend = (usd, guestId) => open().record({ kind: "turn", workId: "turn", usd, guestId });
  await Promise.all([spend(0.5, "bob"), spend(0.5, "bob"), spend(2)]);
  expect(await open().allowance("bob")).toMatchObject({
    leftUsd: 0,
    reached: expect.stringContaining("$1.00 for each person"),
  });
  expect([await open().allowance("eve"), await open().allowance()]).toEqual([{ leftUsd: 1 }, { leftUsd: 2 }]);
  await spend(2);
  expect((await open().allowance("eve")).reached).toContain("$5.00 is reached");

  await expect(open().report(() => Promise.reject(new Error("The hub is away.")))).rejects.toThrow("away");
  vi.setSystemTime(new Date(2025, 5, 2));
  expect(await open().allowance("bob")).toEqual({ leftUsd: 1 });
  const sent = [];
  for (const _ of [1, 2]) await open().report(async (charges) => sent.push(...charges));
  expect(sent.map(({ usd }) => usd).sort()).toEqual([0.5, 0.5, 2, 2]);
});
