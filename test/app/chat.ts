export const composer = (page) => page.getByRole("textbox", { name: "Message", exact: true });
export const conversation = (page) => page.getByRole("region", { name: "Messages" });
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** A message that the hub has. One that is pending or refused is not an article. */
export const delivered = (page, text) => conversation(page).getByRole("article").filter({ hasText: text });

export async function send(page, text) {
  await composer(page).fill(text);
  await button(page, "Send").click();
}

/** Headless Chromium shows every page, so this tells one what a phone would on being locked or unlocked. */
export function setHidden(page, hidden) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    Object.defineProperty(document, "visibilityState", { value: value ? "hidden" : "visible", configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}

/** Waits for a value in the page's IndexedDB to hold this text, as JSON. */
export function stored(page, text) {
  return page.evaluate(async (wanted) => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await result(indexedDB.open("keyval-store"));
    while (
      !JSON.stringify(await result(database.transaction("keyval").objectStore("keyval").getAll())).includes(wanted)
    ) {
      await new Promise(requestAnimationFrame);
    }
    database.close();
  }, text);
}

export const controlledByServiceWorker = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);
