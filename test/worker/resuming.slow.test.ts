import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { api } from "../../src/client/index.ts";
import { say } from "../harness/model.ts";
import { descendantsOf, isRunning } from "../harness/processes.ts";
import { git } from "../harness/project.ts";
import { after, gate, gh, PASSING, REAL_GH, workshop, write } from "./workshop.ts";

describe.skipIf(!gh)("a task that is cut short", () => {
  it("loses its runtime to a SIGKILL, and keeps its session, its HEAD and its uncommitted edits", async () => {
    const shop = await workshop();
    const machine = shop.machine({ config: { checks: { ...PASSING, test: "test -f third.txt" } } });
    const first = await machine.start("--no-sandbox");
    const repairing = gate();
    shop.model.on("Make this change", write("committed.txt", "1"), say("A word from the first session."));
    shop.model.on("Repair", write("uncommitted.txt", "2"), after(repairing, say("Too late.")));
    const change = await shop.write("Survive");
    const killed = await shop.queue(change);
    await repairing.reached;
    const head = git(machine.worktree(change), "rev-parse", "HEAD");
    const runtime = descendantsOf(first.pid);
    expect(runtime).not.toEqual([]);
    await first.stop("SIGKILL");
    await expect.poll(() => runtime.filter(isRunning)).toEqual([]);
    shop.push("develop", { "moved-on.txt": "meanwhile" });

    const second = await machine.start("--no-sandbox");
    expect(second.ready.workerId).toBe(first.ready.workerId);
    expect(await shop.ended(killed)).toMatchObject({ state: "failed", error: expect.stringContaining("killed") });
    expect(await shop.tasks()).toHaveLength(1);
    await expect.poll(second.output).toMatch(/unfinished work in .*: 1\./);

    const resumed = gate();
    shop.model.requests.length = 0;
    shop.model.on("Make this change", after(resumed, write("third.txt", "3")));
    const again = await shop.queue(change);
    await resumed.reached;
    expect(git(machine.worktree(change), "rev-parse", "HEAD")).toBe(head);
    expect(git(machine.worktree(change), "status", "--porcelain")).toBe("?? uncommitted.txt");
    expect(shop.model.saw("A word from the first session.")).toBe(true);
    resumed.open();
    expect((await shop.ended(again)).state).toBe("succeeded");
    expect(await shop.labels(again)).toContain("Resumed Claude's session");
    expect(shop.changed(again.branch)).toEqual(["committed.txt", "third.txt", "uncommitted.txt"]);
  });

  it("gives one pull request, from one run of the model, after a crash on either side of opening it", async () => {
    const shop = await workshop();
    const machine = shop.machine();
    shop.model.on("Make this change", write("a.txt", "a"));
    const change = await shop.write("Once");
    // First between the push and the pull request, then when GitHub has made one and not yet said so.
    for (const [when, words] of [
      ["before", "RepositoryInfo"],
      ["after", "PullRequestCreate"],
    ]) {
      const worker = await machine.start("--no-sandbox");
      const held = shop.hold(when, words);
      const task = await shop.queue(change);
      await held.reached;
      expect(shop.show(task.branch, "a.txt")).toBe("a");
      await worker.stop("SIGKILL");
      await lapse(shop, task);
    }
    await machine.startHere(REAL_GH);
    expect(await shop.run(change)).toMatchObject({ state: "succeeded", pullRequests: [{ number: 1, draft: false }] });
    expect(shop.pulls).toHaveLength(1);
    expect(shop.model.requests).toHaveLength(2);
    expect((await shop.change(change)).slices[0].checks).toHaveLength(3);
  });

  it("neither pushes nor reports once its lease is lost, and starts cold if its session is gone", async () => {
    const shop = await workshop();
    const machine = shop.machine({ config: { checks: { test: "touch ~/checked" } } });
    const worker = await machine.start("--no-sandbox");
    shop.model.on("Make this change", write("a.txt", "a"));
    // The lease is lost during the fetch that comes last before the push, and no event warns the worker.
    const [fetching, fetched] = ["fetching", "fetched"].map((name) => join(machine.home, name));
    const pause = `test ! -f ${machine.home}/checked || { touch ${fetching}; until test -f ${fetched}; do sleep 0.02; done; }`;
    git(machine.clone, "config", "remote.origin.uploadpack", `${pause}; git-upload-pack`);
    const change = await shop.write("Lost");
    const task = await shop.queue(change);
    await expect.poll(() => existsSync(fetching)).toBe(true);
    const taken = { lease_id: "another worker's" };
    await shop.hub.hub.write(({ db }) => db.updateTable("tasks").set(taken).execute());
    writeFileSync(fetched, "");
    await expect.poll(worker.output).toContain("did not take the result");
    expect(await shop.repository.tip(task.branch)).toBe("");
    expect(await shop.tasks()).toMatchObject([{ state: "running", pullRequests: [] }]);
    await lapse(shop, task);
    expect(readFileSync(join(machine.worktree(change), "a.txt"), "utf8")).toBe("a");

    rmSync(join(machine.env.CLAUDE_CONFIG_DIR, "projects"), { recursive: true });
    writeFileSync(join(machine.worktree(change), "b.txt"), "An edit, so that the checked commit does not stand");
    shop.model.on("Make this change", say("It was already there."));
    const again = await shop.run(change);
    expect(again.state).toBe("succeeded");
    expect(await shop.labels(again)).toContain("Claude's session could not be resumed, so it starts afresh");
    expect(existsSync(machine.worktree(change))).toBe(false);
  });

  it("stops with the worker when its token is revoked", async () => {
    const shop = await workshop();
    const teammate = await shop.hub.person("teammate");
    const worker = await shop.machine({ person: teammate }).start("--no-sandbox");
    const working = gate();
    shop.model.on("Make this change", after(working, say("Too late.")));
    const task = await shop.queue(await shop.write("Revoked"), teammate);
    await working.reached;
    await shop.hub.hub.presence.flush();
    expect((await teammate.call(api.listPeople)).items.find(({ id }) => id === teammate.id).online).toBe(false);
    const [token] = (await teammate.call(api.listCredentials)).items;
    await teammate.call(api.revokeCredential, { params: { id: token.id } });
    expect(await worker.exited()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("revoked") });
    expect(await shop.ended(task)).toMatchObject({ state: "failed", error: "The worker's token was revoked." });
  });
});

/** Two minutes pass with no heartbeat. */
async function lapse(shop, task) {
  const past = { lease_until: new Date(0).toISOString() };
  await shop.hub.hub.write(({ db }) => db.updateTable("tasks").set(past).where("id", "=", task.id).execute());
  const ended = await shop.ended(task);
  expect(ended).toMatchObject({ state: "failed", error: expect.stringContaining("silent") });
  return ended;
}
