import { describe, expect, it } from "vitest";
import { api } from "../../src/client/index.ts";
import { aboutTask } from "../../src/hub/push/notifications.ts";
import { failLapsedTasks } from "../../src/hub/work/leases.ts";
import { migrations } from "../../src/hub/work/tables.ts";
import { areOwnBranches, outcomeOf } from "../../src/protocol/work-values.ts";
import { dialects } from "../harness/databases.ts";
import { PULL_REQUEST, workByHand } from "./by-hand.ts";

const FAILING = [
  { name: "lint", verdict: "passed" },
  { name: "test", verdict: "failed" },
];

/** A change whose task has just been claimed. */
async function running(dialect) {
  const work = await workByHand(dialect);
  const { ada, repo, on } = work;
  const claim = await work.worker("mine");
  const change = await work.write();
  await on(api.runChange, change);
  const held = await claim();
  const query = (endpoint, { id }, query) => ada.call(endpoint, { params: { id }, query });
  return {
    ...work,
    claim,
    change,
    held,
    requeueOnce: (task) => query(api.requeueTask, task, { once: "true" }),
    runAfresh: () => query(api.runChange, change, { afresh: "true" }),
    watched: async () => (await on(api.listWatched, repo)).items.flatMap(({ slices }) => slices),
    async deliver(checks, { tell } = held) {
      await tell(api.reportSlice, { pullRequest: PULL_REQUEST, checks }, { position: "1" });
      return tell(api.finishTask, { state: "succeeded" });
    },
    see(changes, feedback = []) {
      const body = { pullRequest: { ...PULL_REQUEST, ...changes }, feedback, maxFollowUps: 3 };
      return ada.call(api.reportPullRequest, { params: { id: change.id, position: "1" }, body });
    },
  };
}

describe("a task whose checks fail", () => {
  it("keeps its state, and says which failed, also in a notification", async () => {
    const task = await (await running()).deliver(FAILING);
    expect(task).toMatchObject({ state: "succeeded", checks: FAILING });
    expect(aboutTask(task)).toMatchObject({ title: "Checks failed", body: "Mend it: These checks still fail: test." });
  });

  it("can be retried until they pass", async () => {
    const { deliver, claim, on } = await running();
    await on(api.requeueTask, await deliver(FAILING));
    const mended = await deliver([{ name: "test", verdict: "passed" }], await claim());
    expect(aboutTask(mended).title).toBe("Task succeeded");
    await expect(on(api.requeueTask, mended)).rejects.toMatchObject({ code: "task_succeeded" });
  });

  it("is retried as work on the change, if it was a follow-up", async () => {
    const { deliver, claim, see, on } = await running();
    await deliver([]);
    await see({}, ["comment:1"]);
    const followUp = await deliver(FAILING, await claim());
    expect([followUp.kind, (await on(api.requeueTask, followUp)).kind]).toEqual(["follow_up", "work"]);
  });

  it.each(dialects)("is known for one in tables from before tasks had checks, on %s", async (dialect) => {
    const { server, deliver, on } = await running(dialect);
    const task = await deliver(FAILING);
    await server.hub.write(async ({ db }) => {
      await db.schema.alterTable("changes").dropColumn("fresh_starts").execute();
      for (const column of ["cancelled_by", "requeued_as", "checks"])
        await db.schema.alterTable("tasks").dropColumn(column).execute();
      await migrations[2](db, dialect);
    });
    expect(outcomeOf(await on(api.getTask, task))).toBe("checks_failed");
  });
});

it("a run that changed nothing keeps its state, and reads as that, from a released worker too", async () => {
  const error = "The run changed nothing. Its log on the worker says why.";
  const task = await (await running()).held.tell(api.finishTask, { state: "failed", error });
  expect([task.state, aboutTask(task).title]).toEqual(["failed", "No change made"]);
});

describe("a cancelled task", () => {
  it("ends as cancelled, and says by whom, when its dead worker comes back", async () => {
    const { held, on, bo } = await running();
    await on(api.cancelTask, held.task, undefined, bo);
    await on(api.cancelTask, held.task);
    const ended = await held.tell(api.finishTask, { state: "failed", error: "The worker was killed." });
    expect(ended).toMatchObject({ state: "cancelled", error: null, cancelledBy: { handle: "bo" } });
  });

  it("ends as cancelled when its worker never does", async () => {
    const { server, held, on, set } = await running();
    await on(api.cancelTask, held.task);
    await set("tasks", { lease_until: new Date(0).toISOString() });
    await failLapsedTasks(server.hub);
    expect(await on(api.getTask, held.task)).toMatchObject({ state: "cancelled", error: null });
  });

  it("says who cancelled it while it was queued", async () => {
    const { write, on, bo } = await workByHand();
    const task = await on(api.cancelTask, await on(api.runChange, await write()), undefined, bo);
    expect(task).toMatchObject({ state: "cancelled", cancelledBy: { handle: "bo" } });
  });
});

it("a second re-queue that says once gets the first one's task, though that has ended", async () => {
  const { held, on, requeueOnce } = await running();
  await held.tell(api.finishTask, { state: "failed" });
  const next = await on(api.cancelTask, await requeueOnce(held.task));
  expect(await requeueOnce(held.task)).toEqual(next);
  expect((await on(api.getTask, held.task)).requeuedAs).toBe(next.id);
  expect((await on(api.requeueTask, held.task)).state).toBe("queued");
});

it("a pull request that a task never reported is looked for once the task has ended", async () => {
  const { held, change, on, watched, see } = await running();
  await held.tell(api.renewTask, { opening: { position: 1, checks: FAILING } });
  expect(await watched()).toMatchObject([{ opening: false }]);
  await held.tell(api.finishTask, { state: "failed" });
  expect(await watched()).toMatchObject([{ opening: true }]);
  await see({});
  expect(await watched()).toMatchObject([{ opening: false, pullRequest: PULL_REQUEST, checks: FAILING }]);
  expect((await on(api.getChange, change)).state).toBe("in_review");
});

it("a dismissed change's pull request is still followed, but gets no follow-up", async () => {
  const { deliver, change, on, watched, see } = await running();
  const task = await deliver([]);
  await on(api.editChange, change, { dismissed: true });
  expect(await watched()).toHaveLength(1);
  await see({ draft: true }, ["comment:1"]);
  const followed = { state: "dismissed", task: { id: task.id }, slices: [{ pullRequest: { draft: true } }] };
  expect(await on(api.getChange, change)).toMatchObject(followed);
  await see({ state: "merged" });
  expect((await on(api.getChange, change)).state).toBe("closed");
});

describe("starting afresh", () => {
  it("gives a rewritten change a new branch and worktree, once for two taps", async () => {
    const { held, claim, change, on, runAfresh } = await running();
    await held.tell(api.finishTask, { state: "failed" });
    await on(api.editChange, change, { title: "Something else" });
    expect((await runAfresh()).id).toBe((await runAfresh()).id);
    const { lineage, change: fresh } = await claim();
    expect(lineage).toBe(`${held.lineage}-take-2`);
    expect(fresh.slices).toMatchObject([{ branch: `fix/something-else-take-2-${change.id.slice(-6)}` }]);
    expect(areOwnBranches(change.id, fresh.slices)).toBe(true);
  });

  it("is refused while a pull request is open", async () => {
    const { deliver, runAfresh } = await running();
    await deliver([]);
    await expect(runAfresh()).rejects.toMatchObject({ code: "change_delivered" });
  });
});
