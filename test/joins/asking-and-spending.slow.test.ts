import { describe, expect, it } from "vitest";
import { api } from "../../src/client/index.ts";
import { call, say } from "../harness/model.ts";
import { after, bash, gate, gh, PASSING, REAL_RUNTIME, workshop, write } from "../worker/workshop.ts";

const options = ["Up", "Down"].map((label) => ({ label, description: "" }));
const question = call("AskUserQuestion", {
  questions: [{ question: "Which way?", header: "Way", options, multiSelect: false }],
});

/** A worker whose model asks questions and runs commands, and a teammate who may queue work on it. */
async function inquisitive(config) {
  const shop = await workshop();
  const teammate = await shop.hub.person("teammate");
  await shop.machine({ config }).startHere({ queuers: "everyone" });
  shop.model.on("Make this change", question, bash("touch denied.txt"), bash("touch allowed.txt"), question);
  return { shop, teammate, theirs: await teammate.listen() };
}

describe("a worker", () => {
  it("asks nobody unless it is configured to", async () => {
    const { shop, teammate, theirs } = await inquisitive({ checks: PASSING });
    expect((await shop.run(await shop.write("Unasked"), teammate)).error).toContain("changed nothing");
    expect([...theirs.of("card.updated"), ...shop.events.of("card.updated")]).toEqual([]);
  });

  it("asks whoever queued the task, and has its owner approve commands", async () => {
    const { shop, teammate, theirs } = await inquisitive({ ask: true });
    const nextCard = (events) => events.next("card.updated", ({ state }) => state === "open");
    const task = await shop.queue(await shop.write("Asked"), teammate);
    const asked = await nextCard(theirs);
    await shop.events.next("task.updated", ({ waitingFor }) => waitingFor?.id === teammate.id);
    await teammate.answer(asked, { answers: { "Which way?": "Sideways" } });
    const approval = await nextCard(shop.events);
    expect(approval.summary).toBe("Run a command outside any sandbox, for @teammate's task “Asked”");
    await expect(teammate.answer(approval, "allow")).rejects.toMatchObject({ status: 404 });
    await shop.owner.answer(approval, "deny");
    await shop.owner.answer(await nextCard(shop.events), "allow");
    const last = await nextCard(theirs);
    await teammate.call(api.cancelTask, { params: { id: task.id } });
    expect((await shop.ended(task)).state).toBe("cancelled");
    expect((await teammate.call(api.getCard, { params: { id: last.id } })).state).toBe("cancelled");

    expect(shop.model.lastResults()).toMatchObject([
      { text: expect.stringContaining("Sideways") },
      { failed: true },
      { failed: false },
    ]);
  });

  it.skipIf(!gh)("stops at its daily limits, says so, and still counts after a restart", async () => {
    const shop = await workshop();
    const teammate = await shop.hub.person("teammate");
    const machine = shop.machine();
    const first = await machine.start("--no-sandbox", "--allow", "everyone", "--daily-limit-per-person", "0.000001");
    shop.model.on("Make this change", write("a.txt", "a"), write("b.txt", "b"), say("Done."));
    const change = await shop.write("Dear");
    const cutShort = await shop.run(change, teammate);
    expect(cutShort).toMatchObject({ state: "failed", error: expect.stringContaining("for each person is reached") });
    expect(shop.model.requests).toHaveLength(1);
    expect((await shop.run(change, teammate)).error).toBe(cutShort.error);
    expect(shop.model.requests).toHaveLength(1);
    await first.stop();

    // A resumed session's earlier cost is not held against what is left.
    const limits = { totalUsd: Number((cutShort.costUsd * 3.7).toFixed(6)), perPersonUsd: null };
    const second = await machine.startHere({ ...REAL_RUNTIME, limits });
    const owners = await shop.run(change);
    expect(owners.error).toContain("daily spending limit");
    expect(shop.model.requests).toHaveLength(4);
    await second.close();

    await machine.startHere({ limits });
    const waiting = await shop.queue(change);
    expect((await shop.owner.call(api.listRepos)).items[0].workers[0].paused).toBe(owners.error);
    const total = async () => JSON.stringify(await shop.owner.call(api.getSpending));
    await expect.poll(total).toContain("teammate");
    expect((await shop.owner.call(api.getTask, { params: { id: waiting.id } })).state).toBe("queued");
  });

  it("shares one daily limit among tasks that run at the same time", async () => {
    const shop = await workshop();
    const limit = 0.3;
    await shop.machine().startHere({ concurrency: 2, limits: { totalUsd: limit, perPersonUsd: null } });
    const begun = [gate(), gate()];
    const endless = Array.from({ length: 100 }, (_, index) => write(`${index}.txt`, "a"));
    shop.model.on("change: One", after(begun[0], write("a.txt", "a")), ...endless);
    shop.model.on("change: Two", after(begun[1], write("a.txt", "a")), ...endless);
    const running = ["One", "Two"].map(async (title) => shop.run(await shop.write(title)));
    await Promise.all(begun.map(({ reached }) => reached));
    for (const { open } of begun) open();
    const tasks = await Promise.all(running);
    expect(tasks.map(({ error }) => error)).toEqual(Array(2).fill(expect.stringContaining("$0.30 is reached")));
    const spent = tasks[0].costUsd + tasks[1].costUsd;
    expect(spent).toBeGreaterThanOrEqual(limit);
    expect(spent).toBeLessThan(limit + (4 * spent) / shop.model.requests.length);
  });
});
