// Makes the pictures in docs/images from the demo: `npm run build && npx tsx scripts/screenshots.ts`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { button, delivered } from "../test/app/chat.ts";
import { DESKTOP, launchBrowser, PHONE, signIn } from "../test/harness/browser.ts";
import { cleanUpScope } from "../test/harness/clean-up.ts";
import { checkout, createMachine } from "../test/harness/machine.ts";

/** The demo's scratch repository has a new name each run, and is shown under the usual one. */
async function save(page: Page, name: string, home: string): Promise<void> {
  await page.evaluate((path) => {
    for (const code of document.querySelectorAll("dd code, button code"))
      code.textContent = code.textContent.replaceAll(path, "/home/you");
    (document.activeElement as HTMLElement).blur();
  }, home);
  await page.mouse.move(0, 0);
  const devtools = await page.context().newCDPSession(page);
  const { width, height } = page.viewportSize() ?? DESKTOP.viewport;
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const clip = { x: 0, y: 0, width, height, scale: width > height ? 1.25 : 1.5 };
    const { data } = await devtools.send("Page.captureScreenshot", { format: "webp", quality: 80, clip });
    writeFileSync(join(checkout, "docs/images", `${name}-${colorScheme}.webp`), data, "base64");
  }
}

const cleanUp = cleanUpScope();
try {
  const browser = await launchBrowser();
  for (const [name, device] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
    const { serve, home } = createMachine();
    const { ready } = await serve(["up", "--demo", "--port", "0"]);
    const page: Page = await signIn(browser, ready.signInUrl, device);
    await button(page, "Fix the rounding bug in the cart").click();
    await page.getByRole("radio", { name: /nearest/ }).check();
    await button(page, "Answer").click();
    await page.getByText("+1", { exact: true }).waitFor();
    await save(page, `${name}-approval`, home);
    await button(page, "Allow").click();
    await delivered(page, "Fixed in").locator(".hljs-keyword").waitFor();
    await save(page, `${name}-answer`, home);
  }
} finally {
  await cleanUp();
}
