import { gzipSync } from "node:zlib";
import type { Page, Response } from "playwright-core";
import { agentByHand } from "../test/app/busy-team.ts";
import { conversation, delivered } from "../test/app/chat.ts";
import { fillRoom } from "../test/app/fill-room.ts";
import { launchBrowser, openPage, PHONE, signIn, wholeChromium } from "../test/harness/browser.ts";
import { type Figure, median, percentile } from "./figures.ts";

const [LONG, SHORT] = [10_000, 50];
const OPENINGS = 5;
const SCROLLED_BACK = 2_000;
const PIXELS_PER_FRAME = 100;

export async function measure(): Promise<Figure[]> {
  const { hub, olivia, agent, room: empty } = await agentByHand();
  const browser = await launchBrowser([], wholeChromium);
  const firstLoad = await scriptsLoaded(await openPage(browser), await hub.signInLink("olivia"), empty.id);

  const [long, short] = [await olivia.createRoom([agent]), await olivia.createRoom([agent])];
  await fillRoom(hub, long, LONG);
  await fillRoom(hub, short, SHORT);
  const opened = { long: [] as number[], short: [] as number[] };
  async function open(roomId: string, last: number): Promise<{ page: Page; ms: number }> {
    const door = await signIn(browser, await hub.signInLink("olivia"), PHONE);
    const page = await door.context().newPage();
    await door.close();
    await page.goto(`${hub.url}/rooms/${roomId}`);
    const shown = await page.waitForFunction(
      (text) => document.querySelector("section")?.textContent.includes(text) && performance.now(),
      `Message ${last}.`,
    );
    return { page, ms: Number(await shown.jsonValue()) };
  }
  for (let round = 0; round < OPENINGS; round++) {
    for (const [samples, { id }, last] of [
      [opened.long, long, LONG],
      [opened.short, short, SHORT],
    ] as const) {
      const { page, ms } = await open(id, last);
      samples.push(ms);
      await page.close();
    }
  }

  const { page } = await open(long.id, LONG);
  await delivered(page, `Message ${LONG}.`).waitFor();
  const still = await frameTimes(page, 0, 120);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const scrolling: number[] = [];
  const oldestDrawn = async (): Promise<number> =>
    Number(/Message (\d+)/.exec(await conversation(page).innerText())?.[1]);
  while (!((await oldestDrawn()) <= LONG - SCROLLED_BACK))
    scrolling.push(...(await frameTimes(page, PIXELS_PER_FRAME, 200)));

  const { metrics } = await devtools.send("Performance.getMetrics");
  const busyMs = (1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN)) / scrolling.length;

  const ms = (value: number): string => `${value.toFixed(1)} ms`;
  return [
    {
      what: "JavaScript from a sign-in link to a usable room, gzipped",
      value: firstLoad.gzipped / 1000,
      unit: " KB",
      atMost: 250,
      beside: `${firstLoad.files} files, ${Math.round(firstLoad.sent / 1000)} KB as sent with Brotli`,
    },
    {
      what: `Opening a room of ${LONG} messages, against one of ${SHORT}`,
      value: median(opened.long) / median(opened.short),
      unit: "×",
      atMost: 1.5,
      beside: `${ms(median(opened.long))} against ${ms(median(opened.short))}, medians of ${OPENINGS} page loads`,
    },
    {
      what: `Main-thread CPU a frame while scrolling back ${SCROLLED_BACK} messages, against a frame's length`,
      value: busyMs / median(still),
      unit: "×",
      atMost: 0.75,
      beside: `${ms(busyMs)} against ${ms(median(still))}`,
    },
    {
      what: `95th percentile frame while scrolling back ${SCROLLED_BACK} messages, against the page at rest`,
      value: percentile(scrolling, 0.95) / percentile(still, 0.95),
      unit: "×",
      atMost: 2.1,
      beside: `${ms(percentile(scrolling, 0.95))} (median ${ms(median(scrolling))}) against ${ms(percentile(still, 0.95))}, at ${PIXELS_PER_FRAME} px a frame with no GPU`,
    },
  ];
}

async function scriptsLoaded(
  page: Page,
  link: string,
  roomId: string,
): Promise<{ files: number; gzipped: number; sent: number }> {
  const scripts = new Map<string, Response>();
  page.on("response", (response) => response.url().endsWith(".js") && scripts.set(response.url(), response));
  await page.goto(link);
  await page.waitForURL(`**/rooms/${roomId}`);
  await page.getByText("Review setup").waitFor();
  const total = { files: scripts.size, gzipped: 0, sent: 0 };
  for (const [url, response] of scripts) {
    total.gzipped += gzipSync(await (await fetch(url)).arrayBuffer()).length;
    total.sent += Number(response.headers()["content-length"]);
  }
  return total;
}

function frameTimes(page: Page, pixels: number, frames: number): Promise<number[]> {
  return conversation(page).evaluate(
    async (list, [step, count]) => {
      const times: number[] = [];
      for (let last = await new Promise<number>(requestAnimationFrame); times.length < count; ) {
        list.scrollTop -= step;
        const now = await new Promise<number>(requestAnimationFrame);
        times.push(now - last);
        last = now;
      }
      return times;
    },
    [pixels, frames] as const,
  );
}
