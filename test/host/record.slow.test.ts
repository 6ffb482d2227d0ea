import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { uses } from "../../src/runtime/claude/tool-uses.ts";
import { button, conversation, delivered, send } from "../app/chat.ts";
import { testAgent } from "../harness/agent.ts";
import { chromium, expectAccessible, launchBrowser, openAt, see } from "../harness/browser.ts";
import { deferred } from "../harness/hub.ts";
import { call, pause, say } from "../harness/model.ts";

let t;
beforeAll(async () => {
  t = await testAgent({ files: { "a.txt": "one\n" } });
});

const partsOf = async (id) => (await t.owner.call(api.listParts, { params: { id } })).items;

test.each([false, true])("a subagent's steps and report are under its call (in the background: %s)", async (later) => {
  const [room, turnOver] = [await t.owner.createRoom([t.agent]), deferred()];
  t.model.on("delegate", call("Agent", { description: "Look", prompt: "An errand", run_in_background: later }));
  t.model.on("An errand", [pause(later && turnOver.promise), uses.read(join(t.project, "a.txt"))], say("It says one."));
  const { turnId } = await t.ask("delegate", { in: room });
  turnOver.resolve();
  const reported = ({ id, state, amount }) => id === "p0" && state === "done" && !amount;
  await t.events.next("turn.recorded", (news) => news.turnId === turnId && news.parts.some(reported));
  expect((await partsOf(turnId)).filter(({ tool }) => tool)).toMatchObject([
    { id: "p0", label: "Look" },
    { parentId: "p0", label: "a.txt", state: "done" },
  ]);
  const body = await t.owner.call(api.getPartBody, { params: { id: turnId, partId: "p0" }, query: {} });
  expect(body).toMatchObject({ input: "An errand", text: "It says one." });
});

describe.skipIf(!chromium)("on a phone", () => {
  test("a failure is open at its end, tasks are pinned, a steer stands in place, and the outline outlasts the host", async () => {
    const seen = deferred();
    t.model.on(
      "Test it",
      uses.addTask("Pass the tests"),
      uses.command("seq 1500; printf '\\033[31m<b>Expected 1</b>\\033[0m\\n'; exit 1", "Run the tests"),
      [pause(seen.promise), uses.read(join(t.project, "a.txt"))],
      say("All understood."),
    );
    const page = await openAt(await launchBrowser(), await t.hub.signInLink("olivia"), `/rooms/${t.room.id}`);
    await send(page, "Test it");
    await button(page, "Allow").click();
    await see(page.getByText("<b>Expected 1</b>", { exact: true })).toBeInViewport();
    await see(page.getByRole("region", { name: "Task list" })).toContainText(/0 of 1 done.*Pass the tests/);
    await send(page, "Mind the gap");
    await see(conversation(page).getByText("Waits for the next step")).toBeVisible();
    await see(delivered(page, "Mind the gap")).toBeInViewport();
    await expectAccessible(page);
    seen.resolve();
    await see(delivered(page, "All understood.")).toBeVisible();
    await see(page.getByRole("list", { name: "Steps" })).toContainText(/Run the tests.*Read.*a\.txt.*Mind the gap/s);
    await see(delivered(page, "Mind the gap")).toHaveCount(1);
    await button(page, "Show all output").click();
    await see(page.locator("pre").last()).toContainText(/^1\s+2\s+3/);

    await t.host.stop();
    await page.reload();
    await see(page.getByRole("button", { name: /failed Bash Run the tests/ })).toBeVisible();
    await see(page.getByText(/kept on the machine that ran this.*is not running/)).toBeVisible();
  });
});
