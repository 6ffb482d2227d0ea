import { describe, expect, it } from "vitest";
import { api, newClientId } from "../../src/client/index.ts";
import { failLapsedTasks } from "../../src/hub/work/leases.ts";
import { noteSilentWorkers } from "../../src/hub/work/workers.ts";
import { dialects } from "../harness/databases.ts";
import { actor, registerAgent } from "../harness/hub.ts";
import { PULL_REQUEST, workByHand } from "./by-hand.ts";

const LONG_AGO = new Date(0).toISOString();
const times = (count, each) => Promise.all(Array.from({ length: count }, (_, index) => each(index)));
const refused = (call, status) => expect(call).rejects.toMatchObject({ status });

describe.each(dialects)("work on %s", (dialect) => {
  const setUp = () => workByHand(dialect);

  it("gives 20 racing clicks and 5 racing workers one run, across two processes", async () => {
    const { server, ada, bo, repo, write, on, worker } = await setUp();
    const elsewhere = await actor((await server.again({ port: 0 })).url, bo.token);
    const whoever = (index) => (index % 2 ? ada : elsewhere);
    const change = await write();
    const claims = await times(5, (index) => worker(`worker-${index}`, whoever(index)));
    for (const [endpoint, subject] of [
      [api.runChange, change],
      [api.discover, repo],
      [api.sweep, repo],
    ]) {
      const tasks = await times(20, (index) => on(endpoint, subject, undefined, whoever(index)));
      expect(new Set(tasks.map(({ id }) => id)).size).toBe(1);
      const won = (await Promise.all(claims.map((claim) => claim()))).filter(Boolean);
      expect(won.map(({ task }) => task.id)).toEqual([tasks[0].id]);
      expect((await on(endpoint, subject)).id).toBe(tasks[0].id);
    }
    const { position: _, ...row } = await server.hub.db.selectFrom("tasks").selectAll().executeTakeFirst();
    const twin = { ...row, id: "twin", state: "queued", lease_id: null };
    await expect(server.hub.write(({ db }) => db.insertInto("tasks").values(twin).execute())).rejects.toThrow(
      /unique/i,
    );
  });

  it("hears a task's worker only under its lease, takes repeats once, and runs nothing again by itself", async () => {
    const { server, ada, bo, write, on, worker, set } = await setUp();
    const [claim, rival] = [await worker("first"), await worker("second", bo)];
    const change = await write();
    const task = await on(api.runChange, change);
    const held = await claim();
    expect((await claim(held.leaseId)).task.id).toBe(task.id);
    expect(await rival(held.leaseId)).toBe(null);
    await refused(bo.client.withLease(held.leaseId).call(api.renewTask, { params: task, body: {} }), 409);
    await refused(on(api.editChange, change, { body: "Other words" }, bo), 409);
    const steps = [{ seq: 1, kind: "stage", label: "Began", at: LONG_AGO }];
    await times(2, () => held.tell(api.renewTask, { steps }));
    expect((await on(api.listSteps, task)).items).toEqual(steps);

    await set("tasks", { lease_until: LONG_AGO });
    await refused(held.tell(api.renewTask, {}), 409);
    await failLapsedTasks(server.hub);
    await refused(held.tell(api.finishTask, { state: "succeeded" }), 409);
    await refused(held.tell(api.reportSlice, { pullRequest: PULL_REQUEST, checks: [] }, { position: "1" }), 409);
    expect(await on(api.getTask, task)).toMatchObject({ state: "failed", pullRequests: [] });
    expect(await claim()).toBe(null);

    // The worker with the worktree has first claim for as long as it is online.
    const again = await on(api.requeueTask, task);
    expect(again.branch).toBe(task.branch);
    expect(await rival()).toBe(null);
    await set("workers", { seen_at: LONG_AGO });
    await noteSilentWorkers(server.hub);
    expect((await ada.call(api.listRepos)).items[0].workers.map(({ online }) => online)).toEqual([false, false]);
    const taken = await (await worker("second", bo))();
    expect((await on(api.cancelTask, again)).state).toBe("running");
    expect(await taken.tell(api.renewTask, {})).toEqual({ cancel: true });
    await taken.tell(api.finishTask, { state: "cancelled" });
    expect((await taken.tell(api.finishTask, { state: "succeeded" })).state).toBe("cancelled");
    expect((await on(api.cancelTask, await on(api.runChange, change))).state).toBe("cancelled");
  });

  it("gives a worker only its own repositories' tasks, from the people whom its owner allows", async () => {
    const { ada, bo, write, on, worker } = await setUp();
    const other = await ada.call(api.addRepo, { body: { name: "acme/other" } });
    await on(api.discover, other);
    const early = await on(api.runChange, await write(), undefined, bo);
    expect(await (await worker("mine", ada, { queuers: [] }))()).toBe(null);
    await refused(on(api.runChange, await write(), undefined, bo), 403);
    expect(await (await worker("mine", ada, { queuers: ["bo"], paused: "Spent" }))()).toBe(null);
    const claim = await worker("mine", ada, { queuers: ["bo"] });
    expect([(await claim()).task.id, await claim()]).toEqual([early.id, null]);
  });

  it("takes up each piece of feedback once, whoever reports it and however often", async () => {
    const { ada, bo, inRepo, write, on, worker } = await setUp();
    const claim = await worker("mine");
    const change = await write();
    await on(api.runChange, change);
    const held = await claim();
    const deliver = (pullRequest) => held.tell(api.reportSlice, { pullRequest, checks: [] }, { position: "1" });
    await refused(deliver({ ...PULL_REQUEST, url: "javascript:alert(1)" }), 400);
    await deliver(PULL_REQUEST);
    const report = (feedback, state = "open", person = ada) =>
      person.call(api.reportPullRequest, {
        params: { id: change.id, position: "1" },
        body: { pullRequest: { ...PULL_REQUEST, state }, feedback, maxFollowUps: 5 },
      });
    await refused(report([], "merged", bo), 403);
    await report(["review:a"]);
    await held.tell(api.finishTask, { state: "succeeded" });
    expect(await claim()).toBe(null);

    for (const fresh of ["review:a", "review:b"]) {
      await times(3, () => report([...new Set(["review:a", fresh])]));
      const round = await claim();
      expect(round.followUp.feedback).toEqual([fresh]);
      await round.tell(api.finishTask, { state: "failed" });
    }
    await report(["review:a", "review:b"]);
    expect(await claim()).toBe(null);
    await report([], "merged");
    await report(["review:late"]);
    expect((await on(api.getChange, change)).state).toBe("closed");
    expect((await ada.call(api.listWatched, inRepo)).items).toEqual([]);
    await refused(on(api.runChange, change), 409);
  });

  it("starts nothing that a removed person queued, and follows up their pull request for the worker's owner", async () => {
    const { server, ada, bo, write, on, worker } = await setUp();
    const cy = await server.person("cy");
    const claim = await worker("mine", ada, { queuers: ["bo"] });
    await worker("private", cy, { queuers: [] });
    const change = await write();
    await on(api.runChange, change, undefined, bo);
    const held = await claim();
    await held.tell(api.reportSlice, { pullRequest: PULL_REQUEST, checks: [] }, { position: "1" });
    await held.tell(api.finishTask, { state: "succeeded" });
    const waiting = await on(api.runChange, await write(), undefined, bo);
    await ada.call(api.removePerson, { params: { handle: bo.handle } });
    expect(await on(api.getTask, waiting)).toMatchObject({
      state: "cancelled",
      error: expect.stringContaining("left"),
    });

    const claimAgain = await worker("mine", ada, { queuers: [] });
    const body = { pullRequest: PULL_REQUEST, feedback: ["review:a"], maxFollowUps: 5 };
    for (const person of [cy, ada])
      await person.call(api.reportPullRequest, { params: { id: change.id, position: "1" }, body });
    expect(await claimAgain()).toMatchObject({
      task: { queuedBy: { id: ada.id } },
      followUp: { feedback: ["review:a"] },
    });
  });

  it("counts follow-ups afresh for a pull request that replaces a closed one, which is watched for a while", async () => {
    const { ada, inRepo, write, on, worker, set } = await setUp();
    const claim = await worker("mine");
    const change = await write();
    for (const number of [1, 2]) {
      const pullRequest = { ...PULL_REQUEST, number };
      const report = (feedback, state = "open") =>
        ada.call(api.reportPullRequest, {
          params: { id: change.id, position: "1" },
          body: { pullRequest: { ...pullRequest, state }, feedback, maxFollowUps: 1 },
        });
      await on(api.runChange, change);
      const held = await claim();
      const { slices } = await held.tell(api.reportSlice, { pullRequest, checks: [] }, { position: "1" });
      expect(slices).toMatchObject([{ followUps: 0, capped: false }]);
      await held.tell(api.finishTask, { state: "succeeded" });
      await report([`review:first-of-${number}`]);
      await (await claim()).tell(api.finishTask, { state: "succeeded" });
      await report([`review:second-of-${number}`]);
      expect((await on(api.getChange, change)).slices).toMatchObject([{ followUps: 1, capped: true }]);
      await report([], "closed");
    }
    expect((await ada.call(api.listWatched, inRepo)).items).toHaveLength(1);
    await set("tasks", { created_at: LONG_AGO });
    expect((await ada.call(api.listWatched, inRepo)).items).toEqual([]);
  });

  it("keeps what people decided about features when discovery runs again", async () => {
    const { repo, on, worker } = await setUp();
    const claim = await worker("mine");
    async function discover(...names) {
      await on(api.discover, repo);
      const held = await claim();
      await held.tell(api.reportFeatures, {
        features: names.map((name) => ({ area: "A", name, summary: "", paths: ["src"] })),
      });
      await held.tell(api.finishTask, { state: "succeeded" });
      return (await on(api.listFeatures, repo)).items;
    }
    const [cart, search, stale] = await discover("Cart", "Search", "Stale", "cart");
    expect((await discover("Cart", "Search", "STALE"))[2]).toMatchObject({ id: stale.id, name: "STALE" });
    await refused(on(api.scanFeature, cart), 409);
    await on(api.editFeature, cart, { name: "Basket" });
    await on(api.editFeature, search, { state: "dismissed" });
    expect((await discover("CART", "Search", "New")).map(({ name, state }) => `${name} ${state}`)).toEqual([
      "Basket approved",
      "New proposed",
      "Search dismissed",
    ]);
  });

  it("makes one change of a request, an issue or a message, and lets an agent propose but not run or read", async () => {
    const { ada, bo, repo, inRepo, write, on } = await setUp();
    expect(await bo.call(api.addRepo, { body: { name: "acme/shop" } })).toMatchObject({
      id: repo.id,
      name: "Acme/Shop",
    });
    const agent = await registerAgent(ada);
    const room = await ada.createRoom([agent]);
    const message = await ada.say(room, "It is broken");
    const propose = (person, more) =>
      on(api.proposeChange, room, { kind: "fix", title: "Two\r\nlines", clientId: newClientId(), ...more }, person);
    await times(3, () =>
      Promise.all([write({ clientId: "c" }), write({ issueNumber: 4 }), propose(ada, { messageId: message.id })]),
    );
    const proposed = await propose(agent);
    expect(proposed).toMatchObject({ title: "Two lines", task: null });
    expect((await ada.messages(room)).filter(({ changeId }) => changeId)).toHaveLength(2);
    const first = await ada.call(api.listChanges, { ...inRepo, query: { limit: 3 } });
    const rest = await ada.call(api.listChanges, { ...inRepo, query: { before: first.next } });
    expect([first.items.length, rest.items.length, rest.next]).toEqual([3, 1, null]);

    await refused(propose(bo), 404);
    await refused(on(api.runChange, proposed, undefined, agent), 403);
    await refused(on(api.listChanges, repo, undefined, agent), 403);
    expect(await on(api.editChange, await write({ body: "Kept" }), { dismissed: true })).toMatchObject({
      body: "Kept",
      state: "dismissed",
    });
    await ada.call(api.addRepo, { body: { name: "acme/other" } });
    await expect(propose(agent)).rejects.toThrow("repo must be one of: acme/other, Acme/Shop.");
  });
});
