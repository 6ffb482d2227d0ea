import { beforeAll, describe, expect, test } from "vitest";
import { PING_MS } from "../../src/protocol/events.ts";
import { chromium, DESKTOP, enterAt, launchBrowser, openPage, PHONE, see } from "../harness/browser.ts";
import { badLine } from "./bad-line.ts";
import { agentByHand, PNG } from "./busy-team.ts";
import {
  button,
  composer,
  controlledByServiceWorker,
  conversation,
  delivered,
  send,
  setHidden,
  stored,
} from "./chat.ts";

describe.skipIf(!chromium)("a phone on a bad line", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });

  async function phoneInRoom({ installed = false, device = PHONE, prepare } = {}) {
    const team = await agentByHand();
    const line = await badLine(team.hub.url);
    const page = await openPage(browser, { ...device, serviceWorkers: installed ? "allow" : "block" });
    await prepare?.(page);
    await enterAt(page, line.through(await team.hub.signInLink("olivia")), `/rooms/${team.room.id}`);
    await see(page.getByText("Review setup")).toBeVisible();
    if (installed) await controlledByServiceWorker(page);
    await expect.poll(line.openStreams).toBe(1);
    const texts = async (room = team.room) => (await team.olivia.messages(room)).map(({ text }) => text);
    return { ...team, line, page, texts };
  }

  test("messages, a file and a draft outlive a stall and a reload, and arrive once, in order", async () => {
    const { line, page, texts, olivia, room } = await phoneInRoom({ installed: true });
    await stored(page, `"${room.id}":{"messages"`);
    line.stall();
    await send(page, "one");
    await page.locator("input[type=file]").setInputFiles({ name: "two.png", mimeType: "image/png", buffer: PNG });
    await send(page, "two");
    await send(page, "three");
    await see(page.getByText("Pending")).toHaveCount(3);
    await composer(page).fill("half a thought");
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "later.txt", mimeType: "text/plain", buffer: Buffer.from("x") });
    await stored(page, "later.txt");
    await expect.poll(texts).toEqual(["one"]);

    await page.reload();
    await see(page.getByText("Pending")).toHaveCount(3);
    await see(composer(page)).toHaveValue("half a thought");
    await see(page.getByText("later.txt")).toBeVisible();

    line.restore();
    await see(conversation(page).getByRole("article")).toHaveText([/one/, /two/, /three/]);
    await see(page.getByText("Pending")).toHaveCount(0);
    expect(await texts()).toEqual(["one", "two", "three"]);
    expect((await olivia.messages(room))[1].attachments).toMatchObject([{ name: "two.png", size: PNG.length }]);
  });

  test("an answer that came while the page was hidden and its stream silent appears when it is shown", async () => {
    // With the clock stopped, nothing but being shown can make the page notice.
    const { line, page, host, turnFor } = await phoneInRoom({ prepare: (each) => each.clock.install() });
    const turn = await turnFor("Are you there?");
    await see(page.getByRole("img", { name: "Claude is thinking" })).toBeVisible();
    await setHidden(page, true);
    line.silenceStreams();
    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 5_000);
    await host.endTurn(turn, "Still here.");
    await see(delivered(page, "Still here.")).toHaveCount(0);

    const resumed = page.waitForResponse(/\/events$/);
    await setHidden(page, false);
    await resumed;
    await page.clock.resume();
    await see(delivered(page, "Still here.")).toBeVisible();
  });

  test("a stream that goes silent in plain sight is replaced", async () => {
    const { line, page, host, turnFor } = await phoneInRoom({ prepare: (each) => each.clock.install() });
    const turn = await turnFor("Are you there?");
    await see(page.getByRole("img", { name: "Claude is thinking" })).toBeVisible();
    line.silenceStreams();
    await host.endTurn(turn, "Still here.");
    await page.clock.fastForward(3 * PING_MS);
    await see(delivered(page, "Still here.")).toBeVisible();
  });

  test("an approval given offline fails there and then, and never fires later; a message can be taken back", async () => {
    const { line, page, olivia, host, turnFor, texts } = await phoneInRoom();
    await host.openCard(await turnFor("Migrate"));
    await see(button(page, "Allow")).toBeVisible();
    // Chromium's offline mode spares a stream that is already open.
    line.silenceStreams();
    await page.context().setOffline(true);
    await button(page, "Allow").click();
    await see(page.getByRole("alert")).toContainText("will not be sent later");
    await send(page, "Second thoughts");
    await button(page, "Stop trying").tap();
    await see(composer(page)).toHaveValue("Second thoughts");
    await send(page, "Written offline");
    await see(page.getByText("Offline. Messages are kept")).toBeVisible();

    await page.context().setOffline(false);
    await see(delivered(page, "Written offline")).toBeVisible();
    expect(await texts()).toEqual(["Migrate", "Written offline"]);
    expect(await olivia.openCards()).toHaveLength(1);
  });

  test("a refused message stays, with its reason, and can be corrected", async () => {
    const { page, texts } = await phoneInRoom();
    await send(page, "a NUL: \0");
    await send(page, "behind it");
    await see(delivered(page, "behind it")).toBeVisible();
    await page.reload();
    await see(page.getByRole("alert")).toContainText(/Not sent.*NUL/);
    await button(page, "Edit").click();
    await see(composer(page)).toHaveValue(/^a NUL/);
    await see(page.getByRole("alert")).toHaveCount(0);
    expect(await texts()).toEqual(["behind it"]);
  });

  test.each([
    ["a touch screen, where Enter starts a line", PHONE, "Enter"],
    ["a keyboard, where Enter sends", DESKTOP, "Shift+Enter"],
  ])("Enter during input-method composition sends nothing on %s", async (_, device, newLine) => {
    const { page, texts } = await phoneInRoom({ device });
    const devtools = await page.context().newCDPSession(page);
    await composer(page).focus();
    await devtools.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
    await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
    await devtools.send("Input.insertText", { text: "日本" });
    // Safari's confirming Enter comes after the composition has ended.
    await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
    await see(composer(page)).toHaveValue("日本");
    await composer(page).press(newLine);
    await composer(page).press("x");
    await (device.hasTouch ? button(page, "Send").tap() : composer(page).press("Enter"));
    await expect.poll(texts).toEqual(["日本\nx"]);
  });

  test("eight tabs share one stream, and another takes it over when its holder closes", async () => {
    const { line, page, olivia, room } = await phoneInRoom();
    const tabs = [page];
    while (tabs.length < 8) {
      tabs.push(await page.context().newPage());
      await tabs.at(-1).goto(page.url());
      await composer(tabs.at(-1)).waitFor();
    }
    await send(page, "To every tab");
    for (const tab of tabs) await see(delivered(tab, "To every tab")).toBeVisible();
    await expect.poll(line.openStreams).toBe(1);

    await tabs.pop().close({ runBeforeUnload: true });
    await olivia.say(room, "After the handover");
    for (const tab of tabs) await see(delivered(tab, "After the handover")).toBeVisible();
    await expect.poll(line.openStreams).toBe(1);
  });

  test("the installed app opens offline on a recent room, and updates when asked", async () => {
    const { line, page, olivia, agent } = await phoneInRoom({ installed: true });
    const other = await olivia.createRoom([agent], "Never opened here");
    await olivia.say(other, "Read me offline");
    await page.goto(line.url);
    await stored(page, '"text":"Read me offline"');
    line.stall();
    await page.goto(line.url);
    await page.getByRole("link", { name: /Never opened here/ }).click();
    await see(delivered(page, "Read me offline")).toBeVisible();

    await composer(page).fill("Kept through the update");
    line.releaseNewVersion();
    line.restore();
    await Promise.all([page.waitForEvent("load"), button(page, "Update").click()]);
    await see(composer(page)).toHaveValue("Kept through the update");
    await see(button(page, "Update")).toHaveCount(0);
  });
});
