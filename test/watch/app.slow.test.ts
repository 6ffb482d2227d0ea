import { beforeAll, describe, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { chromium, expectAccessible, launchBrowser, navigate, openAt, see } from "../harness/browser.ts";
import { manualHost, registerAgent, testHub } from "../harness/hub.ts";

describe.skipIf(!chromium)("in the app", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });

  test("the owner sets, pauses and removes a wakeup, sees one fire as a wakeup, and sees what its turn cost", async () => {
    const hub = await testHub();
    const owner = await hub.person("olivia");
    const agent = await registerAgent(owner);
    const room = await owner.createRoom([agent]);
    const host = await manualHost(agent);
    const page = await openAt(browser, await hub.signInLink("olivia"), `/rooms/${room.id}/agents/claude`);

    await page.getByRole("button", { name: "New wakeup" }).click();
    await page.getByLabel("What should it do?").fill("Check the builds");
    await page.getByLabel("When").selectOption("cron");
    await page.getByLabel("Schedule").fill("at nine");
    await page.getByRole("button", { name: "Set wakeup" }).click();
    await see(page.getByRole("alert")).toContainText("five fields");
    await page.getByLabel("When").selectOption("weekdays");
    await page.getByLabel("Time zone").selectOption("Europe/Berlin");
    await page.getByRole("button", { name: "Set wakeup" }).click();
    await see(page.getByText("At 09:00, Monday through Friday (Europe/Berlin)")).toBeVisible();
    await page.getByRole("switch", { name: "Run: Check the builds" }).click();
    await see(page.getByText("Paused")).toBeVisible();
    await expectAccessible(page);
    await page.getByRole("button", { name: "Remove: Check the builds" }).click();
    await page.getByRole("button", { name: "Remove", exact: true }).click();
    await see(page.getByRole("switch")).toHaveCount(0);

    await page.getByRole("link", { name: "Close" }).click();
    const schedule = { kind: "once", at: new Date().toISOString() };
    await owner.call(api.setWakeup, {
      params: { id: room.id, handle: "claude" },
      body: { clientId: "1", prompt: "Look now", schedule },
    });
    await see(page.getByRole("article", { name: "Wakeup for @claude" }).last()).toContainText("Look now");

    const turn = await host.startTurn(room);
    const charge = { clientId: "1", kind: "turn", workId: turn.id, usd: 1.234, at: new Date().toISOString() };
    await agent.call(api.reportCharges, { body: { charges: [charge] } });
    await agent.call(api.showDailyLimits, { body: { name: "host", totalUsd: 20, perPersonUsd: null } });
    await navigate(page, "/settings/spending");
    await see(page.getByRole("listitem").filter({ hasText: "Limit: $20.00 a day" })).toContainText("$1.23 in 30 days");
    await expectAccessible(page);
  });
});
