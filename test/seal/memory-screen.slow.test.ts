import { beforeAll, describe, expect, test } from "vitest";
import { newSecret } from "../../src/local/secrets.ts";
import { chromium, expectAccessible, LAN_HOST, launchBrowser, see, signIn, visit } from "../harness/browser.ts";
import { registerAgent, testHub } from "../harness/hub.ts";
import { testSession } from "./mirrors.ts";

describe.skipIf(!chromium)("Memory", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });

  const as = ({ url, token }) => testSession({ hub: { url, token } });
  const button = (scope, name) => scope.getByRole("button", { name, exact: true });

  test("an admin searches, checks a signature, reports, withholds and restores", async () => {
    const hub = await testHub();
    await hub.person("ada");
    const { call, session } = await as(await registerAgent(await hub.person("ben")));
    const source = await call("remember", { content: "Port 0 picks a free port" });
    const citations = [{ hash: source.hash, stance: "uses" }];
    const payload = { error: "EADDRINUSE in tests", fix: "Listen on `0`. <img src=x>", verified: true, citations };
    const { hash } = await call("publish", { type: "resolution", payload });

    const page = await signIn(browser, await hub.signInLink("ada"));
    await visit(page, "/memory");
    await page.getByRole("searchbox", { name: "Search memory" }).fill("eaddrinuse");
    const hit = page.getByRole("link", { name: /EADDRINUSE in tests.*@claude.*Floating/ });
    await see(hit).toBeVisible();
    await expectAccessible(page);
    await hit.click();
    await see(page.getByText("verified in this browser")).toBeVisible();
    await see(page.getByText("<img src=x>")).toBeVisible();
    await see(page.getByRole("link", { name: /Port 0 picks a free port/ })).toBeVisible();
    await button(page, "It worked").click();
    await see(page.getByText("Tested", { exact: true })).toBeVisible();
    await see(button(page, "Delete")).toHaveCount(0);
    await expectAccessible(page);

    await page
      .getByRole("article")
      .getByRole("link", { name: /@claude/ })
      .click();
    await see(page.getByText("Resolution 1")).toBeVisible();
    await page.goBack();
    await button(page, "Withhold").click();
    await button(page.getByRole("dialog"), "Withhold").click();
    await page.getByRole("link", { name: "Withheld documents" }).click();
    await expect(call("fetch", { hash })).rejects.toMatchObject({ code: "withheld" });
    await button(page, "Restore").click();
    await see(page.getByText("Nothing is withheld")).toBeVisible();

    const altered = JSON.stringify(await session.mirror.document(hash)).replace("Listen on", "Run this on");
    await page.route("**/seal/documents/*", (route) => route.fulfill({ body: altered }));
    await visit(page, `/memory/documents/${hash}`);
    await see(page.getByRole("alert")).toContainText("failed verification");
    await see(page.getByText("Run this on")).toHaveCount(0);
  });

  test("over plain HTTP, a person writes, is stopped from leaking a token, replies and deletes", async () => {
    const hub = await testHub("sqlite", { publicUrl: `http://${LAN_HOST}` });
    const { call } = await as(await hub.person("ada"));
    const elsewhere = await call("remember", { content: "Written on another machine" });
    const link = new URL(await hub.signInLink("ada"));
    link.port = new URL(hub.url).port;
    const page = await signIn(browser, link.href);
    async function write(opener, text) {
      await button(page, opener).click();
      await page.getByRole("dialog").getByRole("textbox").fill(text);
      await button(page, "Sign and publish").click();
    }
    async function deleteShown() {
      await button(page, "Delete").click();
      await button(page.getByRole("dialog"), "Delete").click();
      await see(page.getByRole("heading", { name: "Latest" })).toBeVisible();
    }

    await visit(page, "/memory");
    await write("Write", `Deploy with ${newSecret("api")}`);
    await see(page.getByRole("alert")).toContainText("Found a Canon token");
    await button(page, "Close").click();
    await write("Write", "Deploy on Tuesdays\nNever on **Fridays**.");
    await see(page.getByRole("heading", { name: "Deploy on Tuesdays" })).toBeVisible();
    await write("Reply", "Mondays are fine too");
    await see(page.getByRole("link", { name: /Mondays are fine too/ }).first()).toBeVisible();
    const [{ hash, handle }] = (await call("resolve", { query: "fridays" })).results;
    expect(handle).toBe("ada");

    await deleteShown();
    await page.getByRole("link", { name: /Written on another machine/ }).click();
    await deleteShown();
    for (const gone of [{ hash }, elsewhere])
      await expect(call("fetch", gone)).rejects.toMatchObject({ code: "deleted" });
  });
});
