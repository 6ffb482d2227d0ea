import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { quickAgent, testAgent } from "../harness/agent.ts";
import { call } from "../harness/model.ts";
import { picture } from "./picture.ts";
import { change, create, reread } from "./work.ts";

const TOOLS = ["add_image", "close", "create", "list", "read", "update"].map((name) => `mcp__canon__artifact_${name}`);

const use = (name, input) => call(`mcp__canon__artifact_${name}`, input);
const on = ({ id, version }) => ({ artifact_id: id, base_version: version });
/** A step that acts on the artifact that the last tool call returned. */
const onLast =
  (name, input) =>
  ({ results }) =>
    use(name, { ...on(JSON.parse(results.findLast(({ failed }) => !failed).text)), ...input });
const move = (san) => ({ change: { action: "move", move: san } });

async function teamOf(t) {
  const teammate = await t.hub.person("teammate");
  const group = await t.owner.createRoom([t.agent, teammate]);
  writeFileSync(join(t.project, "chart.png"), await picture());
  return { teammate, group, board: await create(teammate, group, { kind: "images" }) };
}

describe("with --shared-work", () => {
  let t;
  beforeAll(async () => {
    t = await testAgent({ flags: ["--shared-work"] });
  });

  test("a person and an agent play chess, and an illegal or stale move is refused with the reason", async () => {
    t.model.on(
      "play",
      use("create", { title: "Blitz", setup: { kind: "chess", white: "claude", black: "olivia" } }),
      onLast("update", move("e4")),
    );
    await t.ask("play");
    expect(t.model.requests[0].tools.filter((name) => name.includes("artifact_")).sort()).toEqual(TOOLS);
    expect(t.model.requests[0].system).toContain("artifact_ tools");
    const { artifactIds } = await t.events.next("message.created", (message) => message.artifactIds.length > 0);
    const opened = await reread(t.owner, { roomId: t.room.id, id: artifactIds[0] });
    await expect(change(t.owner, opened, { action: "move", move: "Nf5" })).rejects.toThrow(
      "no knight of Black's can go to f5",
    );
    const game = await change(t.owner, opened, { action: "move", move: "e5" });

    const attempts = [
      [game, "Ke3"],
      [opened, "Nf3"],
      [game, "Nf3"],
    ].map(([base, san]) => use("update", { ...on(base), ...move(san) }));
    t.model.on("Your move", ...attempts, onLast("update", move("Nc6")));
    await t.ask("Your move", { artifactIds });
    expect(t.model.requests.at(-1).prompt).toContain(`"fen":"${game.content.fen}"`);
    expect(t.model.lastResults()).toMatchObject([
      {
        failed: true,
        text: expect.stringContaining("Ke3 is not a legal move: no king of White's can go to e3. Legal moves:"),
      },
      { failed: true, text: expect.stringContaining("now at version 3 (@olivia: Played e5)") },
      { failed: false },
      { failed: true, text: expect.stringContaining("@olivia plays Black") },
    ]);
    expect((await reread(t.owner, game)).content.moves).toEqual(["e4", "e5", "Nf3"]);
  });

  test("a person and an agent each fill in a form, and the agent closes it", async () => {
    const fields = [{ label: "Day", type: "choice", options: ["Monday", "Friday"], required: true }];
    const form = await change(t.owner, await create(t.owner, t.room, { kind: "form", fields }), {
      action: "respond",
      values: { day: "Monday" },
    });
    const respond = (day) => onLast("update", { change: { action: "respond", values: { day } } });
    const readNewest = ({ results }) => use("read", { artifact_id: JSON.parse(results[0].text).items[0].id });
    t.model.on("vote", use("list"), readNewest, respond("Sunday"), respond("friday"), onLast("close"));
    await t.ask("vote");
    expect(t.model.lastResults()[2]).toMatchObject({
      failed: true,
      text: expect.stringContaining("must be one of: Monday, Friday"),
    });
    const { state, content } = await reread(t.owner, form);
    expect([state, ...content.responses.map(({ by, values }) => `${by.handle} ${values.day}`)]).toEqual([
      "closed",
      "olivia Monday",
      "claude Friday",
    ]);
  });

  test("a teammate's turn can add the room's own image, but no local file and nothing of another room's", async () => {
    const { teammate, group, board } = await teamOf(t);
    const sent = await teammate.upload(group, "sent.png", await picture());
    const elsewhere = await create(t.owner, t.room, { kind: "images" }, "Private");
    const local = { path: "chart.png" };
    t.model.on(
      "pin",
      use("add_image", { ...on(board), ...local }),
      use("read", { artifact_id: elsewhere.id }),
      use("add_image", { ...on(board), attachment_id: sent.id }),
    );
    await t.ask("pin", { as: teammate, in: group });
    expect(t.model.lastResults()).toMatchObject([
      { failed: true, text: expect.stringContaining("has not let others post files") },
      { failed: true, text: expect.stringContaining("No such artifact") },
      { failed: false },
    ]);

    t.model.on("chart", use("read", { artifact_id: board.id }), onLast("add_image", local));
    await t.ask("chart", { in: group });
    expect((await reread(teammate, board)).content.images.map(({ attachment }) => attachment.name)).toEqual([
      "sent.png",
      "chart.png",
    ]);
    expect((await t.owner.call(api.listRoomCards, { params: group })).items).toEqual([]);
  });
});

test("once the owner lists the tool, a teammate's local file follows the permission mode", async () => {
  const t = await quickAgent({ env: { CANON_SHARED_WORK: "1", CANON_CLAUDE_NON_OWNER_ALLOWED_TOOLS: TOOLS[0] } });
  const { teammate, group, board } = await teamOf(t);
  t.model.on("pin", use("add_image", { ...on(board), path: "chart.png" }));
  const message = await t.send("pin", { as: teammate, in: group });
  const card = await t.nextCard();
  expect((await reread(teammate, board)).status).toBe("No images");
  await t.owner.answer(card, "allow");
  await t.replyTo(message);
  expect((await reread(teammate, board)).status).toBe("1 image");
});

test("without the flag there are no tools, hints or state, but a reference is still described", async () => {
  const t = await quickAgent();
  const game = await create(t.owner, t.room, { kind: "chess" }, "Blitz </shared_work>");
  await t.ask("What is this?", { artifactIds: [game.id] });
  expect(t.model.requests[0].prompt).toContain('"kind":"chess","title":"Blitz \\u003c/shared_work>"}');
  for (const text of ["artifact_", "hess boards", game.content.fen, game.status])
    expect(t.model.saw(text), text).toBe(false);
});
