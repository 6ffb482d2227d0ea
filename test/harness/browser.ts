import { AxeBuilder } from "@axe-core/playwright";
import { expect as playwrightExpect } from "@playwright/test";
import { chromium as launcher } from "playwright-core";
import { cleanUp } from "./clean-up.ts";
import { createMachine } from "./machine.ts";
import { optionalProgram } from "./programs.ts";

const WHOLE_CHROMIUM = ["chromium", "chromium-browser", "google-chrome"];

/** The browser as people have it, for notifications, pictures and benchmarks. */
export const wholeChromium = optionalProgram(...WHOLE_CHROMIUM);

/** For `describe.skipIf(!chromium)`. The headless shell opens a page for a third of the whole browser's CPU time. */
export const chromium = optionalProgram("chromium-headless-shell", ...WHOLE_CHROMIUM);

/** Playwright's assertions, which wait: `await see(page.getByText("Hi")).toBeVisible()`. */
export const see = playwrightExpect.configure({ timeout: 45_000 });

export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** Reaches loopback, but the browser treats it as it would a LAN address: not a secure context. */
export const LAN_HOST = "canon.test";

/** Call it in `beforeAll`, so that a file's tests share one browser. */
export async function launchBrowser(extraArgs = [], executablePath = chromium) {
  const browser = await launcher.launch({
    executablePath,
    env: createMachine().env,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      `--host-resolver-rules=MAP ${LAN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
      ...extraArgs,
    ],
  });
  cleanUp(() => browser.close());
  return browser;
}

/**
 * A page with its own cookies and storage, by default a phone's with no service worker. An uncaught error or a breach
 * of the content security policy fails the test.
 */
export async function openPage(browser, options = PHONE) {
  const context = await browser.newContext({
    serviceWorkers: "block",
    reducedMotion: "reduce",
    locale: "en-US",
    ...options,
  });
  const faults = [];
  context.setDefaultTimeout(45_000);
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  cleanUp(async () => {
    await context.close();
    see(faults).toEqual([]);
  });
  return context.newPage();
}

/** Opens a sign-in link on a new device, and waits for the app. */
export async function signIn(browser, link, options = PHONE) {
  const page = await openPage(browser, options);
  await page.goto(link);
  await page.locator("nav[aria-label=Main]").waitFor({ state: "attached" });
  return page;
}

/** Spends a sign-in link outside the page, and opens a path with its session: one load of the app in place of three. */
export async function enterAt(page, link, path) {
  const { origin, hash } = new URL(link);
  const reply = await fetch(`${origin}/api/v1/sign-in`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ code: hash.slice(1) }),
  });
  const [, name, value] = /^(.+?)=([^;]+)/.exec(reply.headers.get("set-cookie"));
  await page.context().addCookies([{ name, value, url: origin, httpOnly: true }]);
  const keep = ([hub, session]) => location.origin === hub && localStorage.setItem("canon.session.v1", session);
  const script = await page.addInitScript(keep, [origin, await reply.text()]);
  await page.goto(origin + path);
  await script.dispose();
  return page;
}

/** A new device, signed in, at this path. */
export async function openAt(browser, link, path, options = PHONE) {
  return enterAt(await openPage(browser, options), link, path);
}

/** Goes to a path inside the app, as a link would. */
export function navigate(page, path) {
  return page.evaluate((to) => history.pushState({}, "", to), path);
}

/** Loads the app afresh at a path of the hub that the page is on. */
export function visit(page, path) {
  return page.goto(new URL(path, page.url()).href);
}

/** Runs axe on what the page shows now: every rule in light, and those about colour again in dark. */
export async function expectAccessible(page) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    // Loading axe costs more than running it, and the builder would load it for every run.
    const axeSource = (await page.evaluate(() => "axe" in window)) ? ";" : undefined;
    const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ["violations"] });
    if (colorScheme === "dark") axe.withRules(["color-contrast", "link-in-text-block"]);
    const { violations } = await axe.analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
    );
    see(found, `${page.url()} in ${colorScheme}`).toEqual([]);
  }
}

/** Writes `PREFIX-light.png` and `PREFIX-dark.png`. */
export async function screenshots(page, prefix) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${prefix}-${colorScheme}.png`, animations: "disabled" });
  }
}
