import { describe, expect, test } from "vitest";
import { api, newClientId } from "../../src/client/index.ts";
import { dialects } from "../harness/databases.ts";
import { testHub } from "../harness/hub.ts";
import { picture } from "./picture.ts";
import { at, change, create } from "./work.ts";

describe.each(dialects)("on %s", (dialect) => {
  async function team() {
    const server = await testHub(dialect);
    const [maker, member, outsider] = [
      await server.person("maker"),
      await server.person("member"),
      await server.person("outsider"),
    ];
    return { server, maker, member, outsider, room: await maker.createRoom([member]) };
  }

  test("every change is a version that members see live, can read later, and outsiders never see", async () => {
    const { maker, member, outsider, room } = await team();
    const [inside, outside] = [await member.listen(), await outsider.listen()];
    let game = await create(maker, room, { kind: "chess", white: "@Maker" });
    for (const [index, move] of ["f3", "e5", "g4", "Qh4"].entries()) {
      game = await change(index % 2 ? member : maker, game, { action: "move", move });
    }
    expect(game.content.pgn).toMatch(/\[Black "member"\]\n\[Result "0-1"\]\n\n1\. f3 e5 2\. g4 Qh4# 0-1\n$/);
    expect((await inside.next("artifact.updated", ({ version }) => version === 5)).status).toBe(
      "Black wins by checkmate",
    );
    expect(await member.call(api.getArtifact, { params: at(game) })).toEqual(game);
    expect((await member.call(api.getArtifact, { params: at(game), query: { version: 2 } })).content.moves).toEqual([
      "f3",
    ]);
    const history = await member.call(api.listArtifactVersions, { params: at(game), query: { before: 5, limit: 2 } });
    expect([history.items.map(({ lastChange }) => lastChange.summary), history.next]).toEqual([
      ["Played g4", "Played e5"],
      "3",
    ]);

    const own = await outsider.createRoom([]);
    const stray = { ...game, roomId: own.id };
    await expect(outsider.call(api.getArtifact, { params: at(stray) })).rejects.toMatchObject({ status: 404 });
    await expect(change(outsider, stray, { action: "close" })).rejects.toMatchObject({ status: 404 });
    await expect(outsider.say(own, "", { artifactIds: [game.id] })).rejects.toThrow("not an artifact in this room");
    await expect(create(outsider, own, { kind: "chess", black: "maker" })).rejects.toThrow(
      "@maker is not in this room",
    );
    await outside.next("room.joined");
    expect(outside.of("artifact.updated")).toEqual([]);
  });

  test("of two writes to one version, through two processes, one is refused as stale; a retry is no second write", async () => {
    const { server, maker, room } = await team();
    const member = await (await server.again({ port: 0 })).person("member");
    const body = {
      clientId: "once",
      title: "Lunch",
      setup: { kind: "form", fields: [{ label: "Dish", type: "text" }] },
    };
    const form = await maker.call(api.createArtifact, { params: room, body });
    expect(await maker.call(api.createArtifact, { params: room, body })).toEqual(form);

    const clientId = newClientId();
    const respond = (who) => change(who, form, { action: "respond", values: { dish: who.handle } }, clientId);
    const race = () =>
      Promise.all(
        [maker, member].map((who) =>
          respond(who).then(
            ({ version }) => version,
            ({ code }) => code,
          ),
        ),
      );
    const outcomes = await race();
    expect(outcomes.toSorted()).toEqual([2, "stale_version"]);
    expect(await race()).toEqual(outcomes);
    expect((await maker.call(api.listArtifacts, { params: room })).items).toMatchObject([
      { version: 2, status: "1 response" },
    ]);
  });

  test("a form keeps one response for each member, and takes none while closed", async () => {
    const { maker, member, room } = await team();
    let form = await create(maker, room, { kind: "form", fields: [{ label: "Seats", type: "number", max: 4 }] });
    const respond = (who, seats) => change(who, form, { action: "respond", values: { seats } });
    await expect(respond(member, 5)).rejects.toThrow('"Seats" must be at most 4.');
    for (const [who, seats] of [
      [member, 1],
      [maker, 2],
      [member, 3],
    ])
      form = await respond(who, seats);
    expect(form.content.responses.map(({ by, values }) => [by.handle, values.seats])).toEqual([
      ["maker", 2],
      ["member", 3],
    ]);
    await expect(change(maker, form, { action: "resign" })).rejects.toThrow("does not apply to a form");

    form = await change(maker, form, { action: "close" });
    await expect(respond(member, 4)).rejects.toMatchObject({ code: "artifact_closed" });
    form = await change(member, await change(maker, form, { action: "reopen" }), { action: "withdraw" });
    expect(form.status).toBe("1 response");
  });

  test("an image board takes this room's raster images, captions and pinned comments", async () => {
    const { maker, member, room } = await team();
    let board = await create(maker, room, { kind: "images" });
    const add = async (where, name, bytes) =>
      change(maker, board, { action: "add_image", attachmentId: (await maker.upload(where, name, bytes)).id });
    await expect(add(room, "logo.png", "<svg onload='alert(1)'/>")).rejects.toThrow("logo.png is not a PNG");
    await expect(add(await maker.createRoom([]), "private.png", await picture())).rejects.toThrow(
      "not a file in this room",
    );
    board = await add(room, "home.png", await picture());
    const imageId = board.content.images[0].id;
    const comment = { action: "comment", imageId, x: 0.25, y: 1, text: "Too dark" };
    await expect(change(member, board, { ...comment, x: 120 })).rejects.toMatchObject({ status: 400 });
    board = await change(member, await change(member, board, comment), { action: "caption", imageId, caption: "Home" });
    expect(board.content.images).toMatchObject([
      {
        caption: "Home",
        attachment: { width: 320 },
        comments: [{ x: 0.25, y: 1, text: "Too dark", by: { handle: "member" } }],
      },
    ]);
    await expect(change(member, board, { action: "remove_image", imageId })).rejects.toMatchObject({ status: 403 });
    board = await change(maker, board, {
      action: "remove_comment",
      imageId,
      commentId: board.content.images[0].comments[0].id,
    });
    expect(board.status).toBe("1 image");

    await member.say(room, "", { artifactIds: [board.id] });
    expect((await maker.call(api.getRoom, { params: room })).lastMessage.excerpt).toBe("Shared work");
  });
});
