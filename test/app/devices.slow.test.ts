import { beforeAll, describe, expect, test } from "vitest";
import { api, HubClient } from "../../src/client/index.ts";
import {
  chromium,
  DESKTOP,
  LAN_HOST,
  launchBrowser,
  navigate,
  openAt,
  openPage,
  see,
  signIn,
  visit,
} from "../harness/browser.ts";
import { testHub } from "../harness/hub.ts";
import { agentByHand } from "./busy-team.ts";
import { button, delivered, send, stored } from "./chat.ts";

describe.skipIf(!chromium)("devices", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });

  test("a phone pairs by a typed code over plain HTTP, chats, and is wiped when it is revoked", async () => {
    const { hub } = await agentByHand();
    hub.hub.publicUrl = hub.url.replace("127.0.0.1", LAN_HOST);
    const laptop = await signIn(browser, await hub.signInLink("olivia"), DESKTOP);
    await navigate(laptop, "/settings/devices");
    await see(laptop.getByText("This device")).toBeVisible();
    await button(laptop, "Pair a device").click();
    await see(laptop.getByAltText("QR code of the link")).toBeVisible();
    const code = await laptop.getByLabel("Pairing code").innerText();

    const phone = await openPage(browser);
    await phone.goto(hub.hub.publicUrl);
    await phone.getByLabel("Pairing code").fill("AAAA-AAAA");
    await button(phone, "Sign in").click();
    await see(phone.getByRole("alert")).toContainText("wrong, has been used or has expired");
    await phone.getByLabel("Pairing code").fill(code.toLowerCase().replace("-", " "));
    await button(phone, "Sign in").click();
    await send(phone, "A private word");
    await see(delivered(phone, "A private word")).toBeVisible();
    expect(await phone.evaluate("isSecureContext")).toBe(false);
    await stored(phone, '"seq":1');
    await navigate(phone, "/settings");
    await see(phone.getByText("HTTPS would add")).toBeVisible();

    await laptop.getByRole("button", { name: /^Revoke/ }).click();
    await button(laptop, "Revoke").click();
    await see(phone.getByText("Sign in to Canon")).toBeVisible();
    const { origins } = await phone.context().storageState({ indexedDB: true });
    expect(JSON.stringify(origins)).not.toMatch(/A private word|pageSecret/);
  });

  test("an empty hub says how to begin, a link works once, and another person's link asks first", async () => {
    const hub = await testHub();
    const page = await openPage(browser);
    await page.goto(hub.url);
    await see(page.getByText("Nobody has an account here yet")).toBeVisible();
    const link = await hub.signInLink("olivia");
    await page.goto(link);
    await see(page.getByText("No rooms yet")).toBeVisible();

    await page.goto(await hub.signInLink("mallory"));
    await see(page.getByText("signed in as olivia")).toBeVisible();
    expect(page.url()).not.toContain("#");
    await visit(page, "/settings/profile");
    await button(page, "Sign out").click();
    await page.getByRole("dialog").getByRole("button", { name: "Sign out" }).click();
    await see(page.getByText("Sign in to Canon")).toBeVisible();
    await page.goto(link);
    await see(page.getByRole("alert")).toContainText("has been used");
  });

  test("Settings makes a working token, saves a profile and shares an agent", async () => {
    const { hub } = await agentByHand();
    const tom = await hub.person("tom");
    const page = await openAt(browser, await hub.signInLink("olivia"), "/", DESKTOP);
    const go = (name) => page.getByRole("link", { name }).click();
    await go("Settings");
    await page.getByLabel("Phone number").fill("+44 (0)20 7946 0000");
    await button(page, "Save").click();
    await see(page.getByLabel("Phone number")).toHaveValue("+442079460000");

    await go("API tokens");
    await button(page, "New token").click();
    await page.getByLabel("What is it for?").fill("Nightly script");
    await button(page, "Make token").click();
    const token = await page.getByRole("dialog").locator("code").innerText();
    expect(await new HubClient({ url: hub.url, token }).call(api.me)).toMatchObject({ handle: "olivia" });
    await button(page, "Done").click();

    await go("Agents");
    await button(page, "Manage Claude").click();
    await page.getByRole("checkbox", { name: /tom/ }).check();
    await button(page, "Save").click();
    await see(page.getByText("shared with tom")).toBeVisible();
    expect((await tom.createRoom(["claude"])).members).toHaveLength(2);
    await go("Audit log");
    await see(page.getByText("Nightly script")).toBeVisible();
  });
});
