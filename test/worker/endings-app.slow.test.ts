import { beforeAll, describe, expect, it } from "vitest";
import { api } from "../../src/client/index.ts";
import { chromium, launchBrowser, see, signIn, visit } from "../harness/browser.ts";
import { PULL_REQUEST, workByHand } from "./by-hand.ts";

describe.skipIf(!chromium)("how a task ended, on a phone", () => {
  let work, page;
  beforeAll(async () => {
    work = await workByHand();
    page = await signIn(await launchBrowser(), await work.server.signInLink("ada"));
  });

  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const shows = (text) => see(page.getByText(text).first()).toBeVisible();

  /** Opens a change whose task is running. */
  async function open(title, screen) {
    const change = await work.write({ title });
    const claim = await work.worker("mine");
    await work.on(api.runChange, change);
    const held = await claim();
    await visit(page, screen === "task" ? `/tasks/${held.task.id}` : `/changes/${work.repo.id}/${change.id}`);
    await shows("Running");
    const deliver = (checks) => held.tell(api.reportSlice, { pullRequest: PULL_REQUEST, checks }, { position: "1" });
    return { change, deliver, finish: (state, error) => held.tell(api.finishTask, { state, error }) };
  }

  it("failed checks are named and can be retried, and a task says why it waits and who cancelled it", async () => {
    const { deliver, finish } = await open("Round the totals", "task");
    await deliver([{ name: "test", verdict: "failed" }]);
    await finish("succeeded");
    await shows("Checks failed");
    await shows("These checks still fail: test.");
    await button("Retry").click();
    await shows("It is waiting for");
    await button("Cancel").click();
    await shows("ada cancelled it. A pull request is open");
    await page.goBack();
    await shows("See the next attempt");
  });

  it("a run that changed nothing is not an alert, and its change can start afresh", async () => {
    const { change, finish } = await open("Tidy nothing", "task");
    await finish("failed", "The run changed nothing. Its log on the worker says why.");
    await shows("No change made");
    await see(page.getByRole("alert")).toHaveCount(0);
    await visit(page, `/changes/${work.repo.id}/${change.id}`);
    await button("Start afresh").click();
    await shows(/tidy-nothing-take-2/);
    await work.on(api.cancelTask, (await work.on(api.getChange, change)).task);
  });

  it("dismissing a change with an open pull request asks first, and leaves a mark", async () => {
    const { change, deliver, finish } = await open("Drop this");
    await deliver([]);
    await finish("succeeded");
    await button("Dismiss").click();
    await shows("stays open on GitHub");
    expect((await work.on(api.getChange, change)).state).toBe("in_review");
    await button("Dismiss", page.getByRole("dialog")).click();
    await see(button("Bring back")).toBeVisible();
    await visit(page, `/changes/${work.repo.id}`);
    await button("Show merged and dismissed").click();
    await see(page.getByRole("article", { name: "Drop this" })).toContainText("Dismissed");
  });
});
