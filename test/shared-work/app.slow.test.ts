import { beforeAll, describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { quickAgent } from "../harness/agent.ts";
import { chromium, expectAccessible, launchBrowser, navigate, see, signIn } from "../harness/browser.ts";
import { call } from "../harness/model.ts";
import { picture } from "./picture.ts";
import { change, reread } from "./work.ts";

const HOSTILE = "<img src=x onerror=alert(1)>";

/** The model changes the artifact that its prompt describes. */
const changing =
  (what) =>
  ({ prompt }) => {
    const { id, version } = JSON.parse(/<shared_work>\n(.+)/.exec(prompt)[1]);
    return call("mcp__canon__artifact_update", { artifact_id: id, base_version: version, change: what });
  };

describe.skipIf(!chromium)("shared work on a phone, with an agent", () => {
  let t;
  let page;
  const button = (name) => page.getByRole("button", { name });
  beforeAll(async () => {
    t = await quickAgent({ flags: ["--shared-work"] });
    page = await signIn(await launchBrowser(), await t.hub.signInLink("olivia"));
  });

  async function start(kind, fillIn = async () => {}) {
    await navigate(page, `/rooms/${t.room.id}/work`);
    await button(new RegExp(`^${kind}`)).click();
    await fillIn();
    await button("Create").click();
    await page.waitForURL(/work\/art_/);
    return (await t.owner.call(api.listArtifacts, { params: t.room })).items[0];
  }

  test("chess: my move wakes the agent, its move appears, and history shows the board as it was", async () => {
    t.model.on("I played e4", changing({ action: "move", move: "c5" }));
    const game = await start("Chess board", () => see(page.getByLabel("Black")).toHaveValue("claude"));
    await button("e2, white pawn").click();
    await see(button("move here")).toHaveCount(2);
    await button("e4, move here").click();
    await see(button("c5, black pawn")).toBeVisible();
    await expectAccessible(page);

    await button("History").click();
    const firstMove = page.getByRole("dialog").getByRole("link", { name: "Played e4" });
    await firstMove.waitFor();
    await expectAccessible(page);
    await firstMove.click();
    await see(button("c7, black pawn")).toBeVisible();
    await see(button("Resign")).toHaveCount(0);
    await page.getByRole("link", { name: "Show latest" }).click();
    await button("Resign").click();
    await page.getByRole("dialog").getByRole("button", { name: "Resign" }).click();
    await expect.poll(async () => (await reread(t.owner, game)).content.pgn).toContain("1. e4 c5 0-1");
  });

  test("a form: I build it and answer, refer to it in a message, and the agent's response appears", async () => {
    t.model.on("Please answer", changing({ action: "respond", values: { Day: "Friday", Seats: 1 } }));
    await start("Form", async () => {
      await page.getByLabel("Title").fill(HOSTILE);
      await page.getByLabel("Question").fill("Day");
      await page.getByLabel("Answer type").selectOption("One choice");
      await page.getByLabel("Options").fill("Monday\n\nFriday\n");
      await button("Add a field").click();
      await page.getByLabel("Question").last().fill("Seats");
      await page.getByLabel("Answer type").last().selectOption("Number");
      await expectAccessible(page);
    });
    await page.getByLabel("Monday").check();
    await page.getByLabel("Seats").fill("2");
    await button("Send response").click();
    await see(page.getByRole("definition")).toHaveText(["Monday", "2"]);

    await button("Refer to it in a message").click();
    await page.getByRole("textbox", { name: "Message" }).fill("Please answer");
    await button(/^Send$/).click();
    await page
      .getByRole("link", { name: `${HOSTILE} 2 responses` })
      .last()
      .click();
    await see(page.getByRole("definition")).toHaveText(["Monday", "2", "Friday", "1"]);
    await button(/^Change$/).click();
    await expectAccessible(page);
  });

  test("an image board: an SVG is refused, a tap pins a comment, which goes in on top of a change that overtook it", async () => {
    const board = await start("Image board");
    await page.locator("[data-panel] input[type=file]").setInputFiles([
      { name: "logo.png", mimeType: "image/png", buffer: Buffer.from("<svg onload='alert(1)'/>") },
      { name: `${HOSTILE}.png`, mimeType: "image/png", buffer: await picture() },
    ]);
    await see(page.getByRole("alert")).toHaveText("logo.png is not a PNG, JPEG, GIF or WebP image.");
    const { width, height } = await button("Pin a comment").boundingBox();
    await button("Pin a comment").click({ position: { x: width / 4, y: height / 2 } });
    await page.getByLabel("Comment 1").fill(HOSTILE);

    await expectAccessible(page);

    const overtake = async (route) => {
      await change(t.agent, await reread(t.agent, board), { action: "caption", imageId: "image_2", caption: "Home" });
      await route.continue();
    };
    await page.route("**/versions", overtake, { times: 1 });
    await button("Pin it").click();
    await see(page.getByRole("img", { name: "Home" })).toBeVisible();
    await see(button("Remove comment 1")).toBeVisible();
    expect((await reread(t.owner, board)).content.images[0].comments).toMatchObject([
      { text: HOSTILE, x: expect.closeTo(0.25, 1), y: expect.closeTo(0.5, 1) },
    ]);
    await see(page.locator("img[src=x]")).toHaveCount(0);

    await page.locator("[data-panel]").getByRole("link", { name: "Back" }).click();
    await see(page.locator("[data-panel]").getByRole("link", { name: "1 image, 1 comment" })).toBeVisible();
    await expectAccessible(page);
  });
});
