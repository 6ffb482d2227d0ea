import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { api } from "../../src/client/index.ts";
import { outcomeOf } from "../../src/protocol/work-values.ts";
import { gate, PASSING, workshop, write } from "./workshop.ts";

it("a retry repairs the failed checks on the same pull request, and marks it ready", async () => {
  const shop = await workshop();
  await shop.machine({ config: { checks: { ...PASSING, test: "test -f b.txt" }, repairs: 1 } }).startHere();
  shop.model.on("Make this change", write("a.txt", "a"));
  const failing = await shop.run(await shop.write("Half"));
  expect([outcomeOf(failing), shop.pulls[0].draft]).toEqual(["checks_failed", true]);

  shop.model.on("Make this change", write("again.txt", "a"));
  shop.model.on("Repair", write("b.txt", "b"));
  const retried = await shop.ended(await shop.owner.call(api.requeueTask, { params: failing }));
  expect(outcomeOf(retried)).toBe("succeeded");
  expect(shop.pulls).toMatchObject([{ draft: false, body: expect.not.stringContaining("failed") }]);
  expect(shop.changed(retried.branch)).toEqual(["a.txt", "b.txt"]);
});

it("a pull request that opens as its task is cancelled is recorded", async () => {
  const shop = await workshop();
  const creating = gate();
  async function gh(args, input, { signal }) {
    if (args[1] === "create") await creating.wait();
    const output = await shop.github.gh(args, input);
    signal?.throwIfAborted();
    return output;
  }
  await shop.machine().startHere({ gh, timing: { heartbeatMs: 20 } });
  shop.model.on("Make this change", write("a.txt", "a"));
  const task = await shop.queue(await shop.write("Too late"));
  await creating.reached;
  await shop.owner.call(api.cancelTask, { params: task });
  // Two renewals later, the worker has had the answer to one that was asked after the cancel.
  for (const _ of [1, 2]) {
    const before = await leaseOf(shop);
    await expect.poll(() => leaseOf(shop)).not.toBe(before);
  }
  creating.open();
  expect(await shop.ended(task)).toMatchObject({ state: "cancelled", pullRequests: [{ number: 1, state: "open" }] });
});

it("a pull request whose worker never heard of it is found by the watcher", async () => {
  const shop = await workshop();
  let cutOff = false;
  async function gh(args, input) {
    const output = await shop.github.gh(args, input);
    cutOff ||= args[1] === "create";
    if (cutOff) throw new Error("The connection was lost.");
    return output;
  }
  const machine = shop.machine();
  const first = await machine.startHere({ gh });
  shop.model.on("Make this change", write("a.txt", "a"));
  const change = await shop.write("Unheard");
  expect(await shop.run(change)).toMatchObject({ state: "failed", pullRequests: [] });
  await first.close();
  await machine.startHere();
  await expect.poll(async () => (await shop.change(change)).state).toBe("in_review");
});

it("a fresh start has none of the earlier attempt's files or session, which stay where they were", async () => {
  const shop = await workshop();
  const machine = shop.machine();
  await machine.startHere();
  shop.model.on("change: First", write("first.txt", "1"), { status: 402, type: "api_error", message: "No." });
  shop.model.on("change: Second", write("second.txt", "2"));
  const change = await shop.write("First");
  await shop.run(change);
  await shop.owner.call(api.editChange, { params: change, body: { title: "Second" } });
  shop.model.requests.length = 0;
  const task = await shop.ended(await shop.owner.call(api.runChange, { params: change, query: { afresh: "true" } }));
  expect(shop.changed(task.branch)).toEqual(["second.txt"]);
  expect(shop.model.saw("first.txt")).toBe(false);
  expect(existsSync(`${machine.worktree(change)}/first.txt`)).toBe(true);
});

async function leaseOf({ hub }) {
  return (await hub.hub.db.selectFrom("tasks").select("lease_until").executeTakeFirst()).lease_until;
}
