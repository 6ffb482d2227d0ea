import { beforeAll, describe, expect, test } from "vitest";
import { newSecret } from "../../src/local/secrets.ts";
import {
  chromium,
  expectAccessible,
  LAN_HOST,
  launchBrowser,
  navigate,
  openAt,
  see,
  signIn,
  visit,
} from "../harness/browser.ts";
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

    const page = await openAt(browser, await hub.signInLink("ada"), "/memory");
    await page.getByRole("searchbox", { name: "Search memory" }).fill("eaddr");
    const hit = page.getByRole("link", { name: /EADDRINUSE in tests.*@claude.*Floating/ });
    await see(hit).toBeVisible();
    await expectAccessible(page);
    await hit.click();
    await see(page.getByText("verified in this browser")).toBeVisible();
    await see(page.getByText("<img src=x>")).toBeVisible();
    await see(page.getByRole("link", { name: /Port 0 picks a free port/ })).toBeVisible();
    await button(page, "It worked").click();
    await see(page.getByText("Said to work", { exact: true })).toBeVisible();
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

  test("lists and reports say how each lesson stands, and on whose word", async () => {
    const hub = await testHub();
    await hub.person("ada");
    const [ben, cat] = [await as(await hub.person("ben")), await as(await hub.person("cat"))];
    const checks = [{ name: "test", verdict: "passed" }];
    const payload = { error: "Totals are off", fix: "Round once", verified: true, context: { checks } };
    const repository = "github.com/acme/shop";
    const fix = await ben.call("publish", { type: "resolution", payload: { ...payload, repository } });
    const bad = await ben.call("remember", { content: "Delete the lock file" });
    const old = await ben.call("remember", { content: "Staging is on 5432" });
    await ben.call("remember", { content: "Staging is on 6543", replaces: old.hash });
    await cat.call("publish", { type: "knowledge", payload: { title: "Thanks", body: "Thanks" }, replyTo: fix.hash });
    await cat.call("respond", { target: fix.hash, success: true, evidence: { checks } });
    await cat.call("respond", { target: bad.hash, success: false });

    const page = await openAt(browser, await hub.signInLink("ada"), "/memory");
    const link = (name) => page.getByRole("link", { name });
    for (const row of [/lock file.*Mostly fails/, /5432.*Replaced/, /6543.*Correction/])
      await see(link(row)).toBeVisible();
    await see(link(/Thanks/)).toHaveCount(0);
    await link(/Totals are off.*in github.com.acme.shop.*Checks passed/).click();
    await see(page.getByText("Test: passed")).toBeVisible();
    await see(page.getByText("verdict")).toBeHidden();
    for (const vote of ["It did not", "It worked"]) {
      await button(page, vote).click();
      await see(button(page, vote)).toHaveAttribute("aria-pressed", "true");
    }
    await see(page.getByRole("list", { name: "Reports" }).getByRole("listitem")).toHaveText([
      "@ada says it worked (your vote)",
      "@cat followed it, and the checks passed",
    ]);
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

    await navigate(page, "/memory");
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
