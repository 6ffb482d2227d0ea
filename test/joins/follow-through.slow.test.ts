import { describe, expect, it } from "vitest";
import { api } from "../../src/client/index.ts";
import { call, say } from "../harness/model.ts";
import { git } from "../harness/project.ts";
import { after, bash, gate, gh, LONG_STORY, PASSING, REAL_GH, workshop, write } from "../worker/workshop.ts";

const WATCHING = ["--no-sandbox", "--watch-seconds", "0.5"];

/** A worker whose pull request is open. */
async function underReview(start, config = {}) {
  const shop = await workshop();
  Object.assign(shop.repository.state.permissions, { writer: "write", reader: "read" });
  const machine = shop.machine({
    config: { checks: { ...PASSING, test: "test ! -f broken.txt" }, repairs: 0, ...config },
  });
  const worker = await start(machine);
  shop.model.on("Make this change", write("a.txt", "first\n"));
  const change = await shop.write("Reviewed");
  const { branch } = await shop.run(change);
  const next = () => shop.events.next("task.updated", ({ kind, state }) => kind === "follow_up" && state === "queued");
  /** Whatever was on the pull request has been seen, and reported, by the time that this resolves. */
  async function looked() {
    const from = shop.looks();
    await expect.poll(shop.looks).toBeGreaterThan(from + 2);
  }
  const prompts = () => shop.model.requests.filter(({ results }) => !results[0]).map(({ prompt }) => prompt);
  return { ...shop, machine, worker, written: change, branch, next, looked, prompts };
}

describe.skipIf(!gh)("an open pull request", LONG_STORY, () => {
  it("hears only people with write access, each once, also mid-run and across a restart, and keeps their commits", async () => {
    const shop = await underReview((machine) => machine.start(...WATCHING));
    const { repository, model } = shop;
    repository.review(1, { author: "reader", body: "Words of a reader" });
    repository.comment(1, "stranger", "Words of a stranger");
    repository.review(1, { author: "writer", body: "Looks good", state: "APPROVED" });
    repository.review(1, { author: "writer", body: "Not sent yet", state: "PENDING" });
    await shop.looked();
    expect(await shop.tasks()).toHaveLength(1);

    const working = gate();
    model.on(
      "Answer the feedback",
      call("Read", { file_path: "a.txt" }),
      write("a.txt", "the model's\n"),
      after(working, say("Done.")),
    );
    model.on("Resolve the conflict", call("Read", { file_path: "a.txt" }), write("a.txt", "both\n"));
    repository.review(1, { author: "writer", body: "First review" });
    const first = await shop.next();
    await working.reached;
    repository.comment(1, "writer", "Second review");
    const pushed = shop.push(shop.branch, { "a.txt": "a person's\n", "theirs.txt": "kept" });
    await shop.looked();

    // The second follow-up is killed after its push and before it has said so.
    const updating = shop.hold("before", "/pulls/1");
    working.open();
    await updating.reached;
    const dying = shop.hold("before", "/pulls/1");
    model.on("Answer the feedback", write("b.txt", "second"));
    updating.open();
    expect((await shop.ended(first)).state).toBe("succeeded");
    const second = await shop.next();
    await dying.reached;
    await shop.worker.stop("SIGKILL");
    await shop.machine.start(...WATCHING);
    await shop.ended(second);
    await shop.looked();
    expect(await shop.tasks()).toHaveLength(3);
    expect((await shop.ended(await shop.owner.call(api.requeueTask, { params: { id: second.id } }))).state).toBe(
      "succeeded",
    );

    const heard = (words) => shop.prompts().filter((prompt) => prompt.includes(words)).length;
    expect(["First review", "Second review", "Words of a", "Not sent yet"].map(heard)).toEqual([1, 1, 0, 0]);
    expect(git(shop.remote, "rev-list", shop.branch)).toContain(pushed);
    expect(["a.txt", "b.txt", "theirs.txt"].map((path) => shop.show(shop.branch, path))).toEqual([
      "both",
      "second",
      "kept",
    ]);
    expect(shop.pulls).toMatchObject([{ state: "OPEN" }]);
    expect(shop.machine.worktrees()).toEqual([]);
  });

  it("follows failed CI up to the cap, is a draft while its checks fail, and can be closed and reopened", async () => {
    const shop = await underReview((machine) => machine.startHere(REAL_GH), {
      followUps: 2,
      allowCommands: ["rm broken.txt"],
    });
    const { repository, model, pulls } = shop;
    pulls[0].body += "\n\nA reviewer's note.";
    model.on("Answer the feedback", write("broken.txt", "worse"));
    await repository.runJob(1, { name: "build", conclusion: "FAILURE", log: "undefined symbol: frobnicate" });
    await shop.ended(await shop.next());
    expect(model.saw("undefined symbol: frobnicate")).toBe(true);
    expect(pulls[0]).toMatchObject({ draft: true, body: expect.stringMatching(/test \| ❌.*A reviewer's note/s) });

    model.on("Answer the feedback", bash("rm broken.txt"));
    await repository.runJob(1, { name: "build", conclusion: "FAILURE", log: "still" });
    await shop.ended(await shop.next());
    expect(pulls[0]).toMatchObject({ draft: false, body: expect.not.stringContaining("❌") });

    await repository.runJob(1, { name: "build", conclusion: "FAILURE", log: "again" });
    await expect.poll(async () => (await shop.change(shop.written)).slices[0].capped).toBe(true);
    expect(await shop.tasks()).toHaveLength(3);

    // Closing it and opening it again is how people run CI once more.
    const stands = (state) => expect.poll(async () => (await shop.change(shop.written)).state).toBe(state);
    repository.close(1);
    await stands("open");
    pulls[0].state = "OPEN";
    await stands("in_review");
  });
});
