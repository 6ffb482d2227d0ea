import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { dialects } from "../harness/databases.ts";
import { manualHost, registerAgent, testHub } from "../harness/hub.ts";

const part = (position, more = {}) => ({
  id: `p${position}`,
  parentId: null,
  position,
  revision: 0,
  kind: "tool",
  label: `Step ${position}`,
  state: "running",
  startedAt: "2026-01-01T00:00:00.000Z",
  ...more,
});
const OPEN = { quiet: false, sharedWith: [] };

describe.each(dialects)("on %s", (dialect) => {
  async function team() {
    const server = await testHub(dialect);
    const [owner, guest, other] = [
      await server.person("owner"),
      await server.person("guest"),
      await server.person("o"),
    ];
    const agent = await registerAgent(owner);
    const room = await owner.createRoom([agent, guest, other]);
    const host = await manualHost(agent);
    const begin = async () => (await owner.say(room, "@claude go")) && host.startTurn(room);
    const report = (turn, body) => host.call(api.reportTurn, { params: turn, body });
    const turns = async (who, query = {}) => (await who.call(api.listTurns, { params: room, query })).items;
    const parts = async (who, turn) => (await who.call(api.listParts, { params: turn })).items;
    return { owner, guest, other, agent, room, host, begin, report, turns, parts };
  }

  test("turns are listed oldest first, each with how it ended, and a queued one is not", async () => {
    const { owner, agent, room, host, begin, report, turns } = await team();
    await host.endTurn(await begin(), "Done");
    await host.endTurn(await begin(), "It broke", { kind: "notice" });
    const stopped = await begin();
    await owner.command(room, agent, "stop");
    await host.endTurn(stopped, "Stopped.", { kind: "notice" });
    const undone = await begin();
    const changed = { files: 2, added: 10, removed: 3 };
    await host.endTurn(undone, "Done", { report: { changed, costUsd: 0.25 } });
    await report(undone, { undone: true });
    await begin();
    const restarted = await manualHost(agent);
    await owner.say(room, "@claude one");
    await owner.say(room, "@claude two");
    await restarted.startTurn(room);

    const listed = await turns(owner);
    expect(listed.map(({ state }) => state).join(" ")).toBe("answered failed stopped undone interrupted running");
    expect(listed[3]).toMatchObject({ id: undone.id, messageId: undone.message.id, changed, costUsd: 0.25 });
    expect(await turns(owner, { from: undone.message.seq, to: undone.message.seq })).toEqual([listed[3]]);
  });

  test("a late copy of a part changes nothing, and a crash keeps the parts with none left running", async () => {
    const { owner, agent, begin, report, parts, turns } = await team();
    const turn = await begin();
    const steer = part(2, { kind: "steer", state: "done", messageId: "message_1" });
    await report(turn, { audience: OPEN, parts: [part(1), part(0, { revision: 1, state: "done" }), steer] });
    await report(turn, { parts: [part(0), steer] });
    expect((await parts(owner, turn)).map(({ state }) => state)).toEqual(["done", "running", "done"]);
    await manualHost(agent);
    expect((await parts(owner, turn)).map(({ state }) => state)).toEqual(["done", "failed", "done"]);
    expect((await turns(owner))[0].steeredBy).toEqual(["message_1"]);
  });

  test("a quiet turn's outline reaches only the owner and those it is shared with, until that is taken back", async () => {
    const { owner, guest, other, room, host, begin, report, parts, turns } = await team();
    const [shared, outside] = [await guest.listen(), await other.listen()];
    const turn = await begin();
    const changed = { files: 7, added: 1, removed: 1 };
    await report(turn, { audience: { quiet: true, sharedWith: [guest.id] }, parts: [part(0)], changed, costUsd: 1 });
    await host.endTurn(turn, "Done");

    expect(await parts(owner, turn)).toEqual([part(0)]);
    expect((await shared.next("turn.recorded")).parts).toEqual(await parts(guest, turn));
    expect(await turns(guest)).toMatchObject([{ readable: "details", changed, costUsd: null }]);
    await expect(parts(other, turn)).rejects.toMatchObject({ status: 404 });
    const told = await outside.next("turn.updated", ({ state }) => state === "answered");
    expect(told).toMatchObject({ readable: "none", changed: { files: 0 }, costUsd: null });
    expect(outside.of("turn.recorded")).toEqual([]);

    await host.call(api.stopSharing, { params: room });
    await expect(parts(guest, turn)).rejects.toMatchObject({ status: 404 });
  });
});
