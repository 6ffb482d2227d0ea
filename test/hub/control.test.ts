import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { endLapsedLeases } from "../../src/hub/agents/leases.ts";
import { agentByHand } from "../app/busy-team.ts";
import { actor, manualHost, registerAgent, testHub } from "../harness/hub.ts";

async function team() {
  const t = await agentByHand();
  const params = { id: t.room.id, handle: "claude" };
  const lines = async (room, reader = t.olivia) =>
    (await reader.messages(room))
      .filter(({ kind }) => kind === "notice")
      .map(({ author, text }) => `${author.handle}: ${text}`);
  return {
    ...t,
    params,
    lines,
    tom: await t.hub.person("tom"),
    status: async () => (await t.olivia.call(api.getSession, { params })).status,
    stop: (turnId, who = t.olivia, id = t.room.id) =>
      who.call(api.command, { params: { ...params, id }, body: { command: "stop", turnId } }),
    remove: (who, room, handle) => who.call(api.removeMember, { params: { id: room.id, handle } }),
    share: (people) => t.olivia.call(api.setStarters, { params, body: { people } }),
    handlesIn: async (room, reader) =>
      (await reader.call(api.getRoom, { params: room })).members.map(({ handle }) => handle).sort(),
    audited: async () =>
      (await t.olivia.call(api.listAudit)).items.map(({ action, summary }) => `${action}: ${summary}`),
    lapse: async () => {
      await t.sleep();
      await t.hub.hub.write(async (write) => {
        await write.db.updateTable("hosts").set({ lease_until: "2000-01-01T00:00:00.000Z" }).execute();
        await endLapsedLeases(write);
      });
    },
  };
}

describe("who is in a room", () => {
  test("joins, leaves and removals each get a line and an audit entry that names the room, and start no turn", async () => {
    const { hub, olivia, tom, host, lines, remove, audited } = await team();
    await hub.person("ada");
    const room = await olivia.createRoom(["claude"], "Launch");
    for (const handle of ["tom", "ada"]) await olivia.call(api.addMember, { params: room, body: { handle } });
    await remove(tom, room, "tom");
    await remove(olivia, room, "ada");
    expect(await lines(room)).toEqual([
      "olivia: Added @tom.",
      "olivia: Added @ada.",
      "tom: Left the room.",
      "olivia: Removed @ada.",
    ]);
    expect((await audited()).slice(0, 3)).toEqual([
      "member.removed: Removed @ada from “Launch”",
      "member.left: Left “Launch”",
      "member.added: Added @ada to “Launch”",
    ]);
    expect(await host.startTurn(room)).toBeNull();
  });

  test("an agent leaves with its owner", async () => {
    const { olivia, tom, remove, handlesIn, lines } = await team();
    const room = await tom.createRoom([olivia]);
    await olivia.call(api.addMember, { params: room, body: { handle: "claude" } });
    await remove(tom, room, "olivia");
    expect(await handlesIn(room, tom)).toEqual(["tom"]);
    expect((await lines(room, tom)).at(-1)).toBe("claude: Left with @olivia.");
  });

  test("an agent stays while someone it is shared with does, and leaves with the last of them", async () => {
    const { hub, olivia, tom, share, remove, handlesIn } = await team();
    const ada = await hub.person("ada");
    await share(["tom"]);
    const room = await tom.createRoom([olivia, ada, "claude"]);
    await remove(tom, room, "olivia");
    expect(await handlesIn(room, ada)).toEqual(["ada", "claude", "tom"]);
    await olivia.call(api.removePerson, { params: tom });
    expect(await handlesIn(room, ada)).toEqual(["ada"]);
  });

  test("an owner sees a room of their agent's that they are not in, and takes the agent out", async () => {
    const { olivia, tom, host, params, share, turnFor, handlesIn } = await team();
    await share(["tom"]);
    const room = await tom.createRoom(["claude"], "Tom's");
    const turn = await turnFor("go", room, tom);
    expect((await olivia.call(api.listAgentRooms, { params })).items[0]).toMatchObject({ id: room.id, title: "Tom's" });
    await expect(tom.call(api.listAgentRooms, { params })).rejects.toMatchObject({ status: 404 });
    await olivia.call(api.withdrawAgent, { params: { handle: "claude", roomId: room.id } });
    expect(await handlesIn(room, tom)).toEqual(["tom"]);
    await expect(host.openCard(turn)).rejects.toMatchObject({ status: 404 });
  });
});

describe("Stop that names its turn", () => {
  test("leaves the next turn alone when it comes twice, whether that is queued or running", async () => {
    const { olivia, host, room, turnFor, stop, status } = await team();
    const first = await turnFor("one");
    await olivia.say(room, "two");
    await stop(first.id);
    expect(await status()).toMatchObject({ stopping: true });
    await host.endTurn(first, "Stopped.", { kind: "notice" });
    await stop(first.id);
    expect((await host.startTurn(room)).message.text).toBe("two");
    await stop(first.id);
    expect((await host.renew()).turnsToStop).toEqual([]);
  });

  test("drops one queued turn, however often it comes", async () => {
    const { olivia, host, room, stop, status } = await team();
    for (const text of ["one", "two"]) await olivia.say(room, text);
    const [{ id }] = (await status()).upNext;
    await Promise.all([stop(id), stop(id)]);
    expect((await host.startTurn(room)).message.text).toBe("two");
  });

  test("does not reach someone else's turn, or another room's", async () => {
    const { olivia, tom, host, turnFor, stop } = await team();
    const group = await olivia.createRoom(["claude", tom]);
    const [elsewhere, here] = [await turnFor("go"), await turnFor("@claude go", group)];
    await expect(stop(here.id, tom, group.id)).rejects.toMatchObject({ status: 403 });
    await stop(elsewhere.id, tom, group.id);
    await stop(elsewhere.id, olivia, group.id);
    expect((await host.renew()).turnsToStop).toEqual([]);
  });
});

describe("with the host away", () => {
  test.each(["before", "after"])(
    "Stop ends the turn, given %s its lease lapses, and the host is told on waking",
    async (when) => {
      const { host, room, turnFor, stop, lapse, status, lines } = await team();
      const turn = await turnFor("go");
      for (const step of when === "before" ? [stop, lapse] : [lapse, stop]) await step(turn.id);
      expect(await status()).toMatchObject({ turn: null });
      expect(await lines(room)).toEqual([expect.stringMatching(/Stopped.*offline/)]);
      expect((await host.renew({ starting: false, keepTurns: [turn.id] })).turnsToStop).toEqual([turn.id]);
    },
  );

  test("a host whose stream closes is offline long before its lease would lapse", async () => {
    const server = await testHub("sqlite", { timing: { hostLeaseMs: 3600_000, hostReconnectMs: 0 } });
    const owner = await server.person("owner");
    const agent = await registerAgent(owner);
    (await (await manualHost(agent)).listen()).close();
    const online = async () => {
      await server.hub.write(endLapsedLeases);
      return (await owner.call(api.listAgents)).items[0];
    };
    await expect.poll(online).toMatchObject({ online: false, lastHeardAt: expect.any(String) });
  });
});

test("a turn that failed shows until the next one, and one that was stopped does not", async () => {
  const { host, turnFor, stop, status } = await team();
  await host.endTurn(await turnFor("one"), "The API is down.", { kind: "notice" });
  expect(await status()).toMatchObject({ state: "idle", lastTurnFailed: true });
  const next = await turnFor("two");
  await stop(next.id);
  await host.endTurn(next, "Stopped.", { kind: "notice" });
  expect((await status()).lastTurnFailed).toBeUndefined();
});

test.each([
  ["another project drops waiting messages, each with a notice", { projectId: "docs" }, null],
  ["another model keeps them", { model: "small" }, expect.anything()],
])("a setup with %s", async (_, change, next) => {
  const { olivia, host, room, params } = await team();
  const sent = [await olivia.say(room, "one"), await olivia.say(room, "two")];
  const { descriptor } = (await olivia.call(api.getSession, { params })).private;
  await olivia.call(api.confirmSetup, { params, body: { ...descriptor.defaults, ...change } });
  expect(await host.startTurn(room)).toEqual(next);
  const refused = (await olivia.messages(room)).filter(({ text }) => /did not run/.test(text));
  expect(refused.map(({ replyTo }) => replyTo.id)).toEqual(next ? [] : sent.map(({ id }) => id));
});

describe("names and keys", () => {
  const register = (who, name) =>
    who.call(api.requestAccess, {
      body: { kind: "registration", name, owner: who.handle, machine: "laptop", tokenHash: "0".repeat(64) },
    });

  test("the suggested name makes a second agent, and a taken one is refused with a free one", async () => {
    const { olivia, tom, agent } = await team();
    await expect(register(tom, "Claude")).rejects.toThrow(/@claude is taken.*--handle.*claude-2/);
    const { name } = await olivia.call(api.suggestAgentName);
    expect((await registerAgent(olivia, name)).handle).toBe("claude-2");
    expect(await agent.call(api.me)).toMatchObject({ handle: "claude" });
    await olivia.call(api.removeAgent, { params: { handle: "claude-2" } });
    expect(await tom.call(api.suggestAgentName)).toEqual({ name: "Claude-3" });
    await expect(register(olivia, "Claude 2")).rejects.toThrow(/was removed, and a handle is never given out again/);
  });

  test("a card that would replace a key says so in its title, with what will stop", async () => {
    const { olivia, agent } = await team();
    await register(olivia, "Claude");
    const [card] = await olivia.openCards();
    expect(card.summary).toBe("Replace the key of @claude, which stops it on a test");
    await olivia.answer(card, "allow");
    await expect(agent.call(api.me)).rejects.toThrow("@claude was registered again, which replaced this key.");
  });

  test("a refused credential is told whether it was revoked or its person removed", async () => {
    const { olivia, tom } = await team();
    const made = await tom.call(api.createToken, { body: { label: "Script" } });
    await tom.call(api.revokeCredential, { params: made });
    await olivia.call(api.removePerson, { params: tom });
    await expect(actor(tom.url, made.token)).rejects.toMatchObject({
      status: 401,
      message: expect.stringMatching(/revoked in Settings/),
    });
    await expect(tom.call(api.me)).rejects.toMatchObject({ status: 401, message: "@tom was removed from this hub." });
  });

  test("an invitation keeps who it is for, and can be checked without being used", async () => {
    const { olivia } = await team();
    const { code } = await olivia.call(api.invite, { body: { label: "Ada" } });
    await olivia.call(api.checkInvitation, { body: { code } });
    expect((await olivia.call(api.listInvitations)).items).toMatchObject([{ label: "Ada" }]);
    await olivia.call(api.join, { body: { code, handle: "ada" } });
    await expect(olivia.call(api.checkInvitation, { body: { code } })).rejects.toMatchObject({ code: "bad_code" });
  });
});
