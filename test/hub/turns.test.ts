import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { endLapsedLeases } from "../../src/hub/agents/leases.ts";
import { dialects } from "../harness/databases.ts";
import { manualHost, registerAgent, testHub } from "../harness/hub.ts";

describe.each(dialects)("on %s", (dialect) => {
  async function chat() {
    const server = await testHub(dialect);
    const owner = await server.person("owner");
    const agent = await registerAgent(owner);
    const room = await owner.createRoom([agent]);
    const state = async () => (await owner.call(api.getRoom, { params: room })).agents[0].state;
    const lapse = () =>
      server.hub.write(async (write) => {
        await write.db.updateTable("hosts").set({ lease_until: "2000-01-01T00:00:00.000Z" }).execute();
        await endLapsedLeases(write);
      });
    return { server, owner, agent, room, state, lapse };
  }

  test("messages sent while the agent is offline run in order, one at a time, each answer tied to its own", async () => {
    const { owner, agent, room, state } = await chat();
    const sent = [await owner.say(room, "one"), await owner.say(room, "two")];
    expect(await state()).toBe("offline");

    const host = await manualHost(agent);
    expect((await host.renew()).roomsWithQueuedTurns).toEqual([room.id]);
    const first = await host.startTurn(room, "attempt");
    expect((await host.startTurn(room, "attempt")).id).toBe(first.id);
    expect(await host.startTurn(room)).toBeNull();
    expect(await host.endTurn(first, "1")).toEqual({ queued: 1 });
    await host.endTurn(first, "1, again");
    await host.endTurn(await host.startTurn(room), "2");

    const answers = (await owner.messages(room)).filter(({ kind }) => kind === "turn_complete");
    expect(answers.map(({ text, replyTo }) => [text, replyTo.id])).toEqual([
      ["1", sent[0].id],
      ["2", sent[1].id],
    ]);
    expect(await state()).toBe("idle");
  });

  test("a second host is refused, and a restart replaces its own lease and interrupts what it had not saved", async () => {
    const { owner, agent, room } = await chat();
    const other = await owner.createRoom([agent]);
    const host = await manualHost(agent);
    await Promise.all([owner.say(room, "lost"), owner.say(other, "saved")]);
    const [lost, saved] = [await host.startTurn(room), await host.startTurn(other)];
    const card = await host.openCard(lost);

    await expect(manualHost(agent, { homeId: "elsewhere" })).rejects.toMatchObject({ code: "lease_held" });
    const restarted = await manualHost(agent, { keepTurns: [saved.id] });
    await expect(host.endTurn(lost, "late")).rejects.toMatchObject({ status: 409, code: "stale_lease" });
    await expect(host.renew({ starting: false })).rejects.toMatchObject({ code: "lease_held" });
    await expect(owner.answer(card, "allow")).rejects.toMatchObject({
      status: 409,
      message: expect.stringMatching(/restarted/),
    });
    await restarted.endTurn(saved, "kept");

    expect(await restarted.startTurn(room)).toBeNull();
    expect((await owner.messages(room)).map(({ kind }) => kind)).toEqual(["text", "notice"]);
    expect((await owner.messages(other)).map(({ text }) => text)).toEqual(["saved", "kept"]);
  });

  test("a card outlasts a lapsed lease, and the host that slept gets its answer and finishes", async () => {
    const { owner, agent, room, state, lapse } = await chat();
    const host = await manualHost(agent);
    await owner.say(room, "go");
    const turn = await host.startTurn(room);
    const card = await host.openCard(turn);
    expect(await state()).toBe("waiting");

    await lapse();
    expect(await state()).toBe("offline");
    await owner.answer(card, "allow");
    await host.renew({ starting: false });
    expect(await host.call(api.getCard, { params: card })).toMatchObject({ answer: { decision: "allow" } });
    expect(await state()).toBe("working");
    await host.endTurn(turn, "done");
    expect((await owner.messages(room)).map(({ text }) => text)).toEqual(["go", "done"]);
  });

  test("in a group an agent answers mentions and replies, and nothing else", async () => {
    const { server, owner, agent } = await chat();
    const room = await owner.createRoom([agent, await server.person("teammate")]);
    const host = await manualHost(agent);
    for (const text of ["hello all", "write to me@claude.example", "`@claude`", "@claude-two hi"])
      await owner.say(room, text);
    expect(await host.startTurn(room)).toBeNull();

    await owner.say(room, "Thoughts, @Claude?");
    await host.endTurn(await host.startTurn(room), "Some");
    await owner.say(room, "more please", { replyTo: (await owner.messages(room)).at(-1).id });
    expect((await host.startTurn(room)).message.text).toBe("more please");
  });

  test("agents that keep answering each other are stopped until a person writes", async () => {
    const { owner, agent } = await chat();
    const second = await registerAgent(owner, "Second");
    const room = await owner.createRoom([agent, second]);
    const hosts = [await manualHost(agent), await manualHost(second)];
    async function letThemTalk() {
      await owner.say(room, "@claude start");
      for (let turns = 0; ; turns++) {
        const turn = await hosts[turns % 2].startTurn(room);
        if (!turn) return turns;
        await hosts[turns % 2].endTurn(turn, "@claude @second and you?");
      }
    }
    expect(await letThemTalk()).toBe(7);
    expect((await owner.messages(room)).at(-1)).toMatchObject({
      kind: "notice",
      text: expect.stringMatching(/6 times/),
    });
    expect(await letThemTalk()).toBe(7);
  });

  test("a teammate can stop and clear only their own turns, and cannot start a new session", async () => {
    const { server, owner, agent } = await chat();
    const teammate = await server.person("teammate");
    const room = await owner.createRoom([agent, teammate]);
    const host = await manualHost(agent);
    for (const who of [owner, teammate, owner]) await who.say(room, "@claude go");
    const turn = await host.startTurn(room);
    const card = await host.openCard(turn);

    await expect(teammate.command(room, agent, "stop")).rejects.toMatchObject({ status: 403 });
    await expect(teammate.command(room, agent, "new_session")).rejects.toMatchObject({ status: 403 });
    expect(await teammate.command(room, agent, "stop_and_clear")).toMatchObject({
      status: { queued: 1 },
      private: null,
    });
    expect((await host.renew()).turnsToStop).toEqual([]);

    expect((await owner.command(room, agent, "stop_and_clear")).status.queued).toBe(0);
    expect((await host.renew()).turnsToStop).toEqual([turn.id]);
    await expect(owner.answer(card, "allow")).rejects.toMatchObject({ status: 409 });
    await expect(host.openCard(turn)).rejects.toMatchObject({ code: "turn_over" });
  });

  test("Stop before a turn has started ends that turn, and leaves the one after it", async () => {
    const { owner, agent } = await chat();
    const room = await owner.createRoom([agent]);
    const host = await manualHost(agent);
    const [first, second] = [await owner.say(room, "drop the table"), await owner.say(room, "list the tables")];
    await owner.command(room, agent, "stop");
    expect((await owner.messages(room)).at(-1)).toMatchObject({ text: "Stopped.", replyTo: { id: first.id } });
    expect((await host.startTurn(room)).message.id).toBe(second.id);
  });

  test("allow_session on a card that offers no rule allows the one call", async () => {
    const { owner, agent } = await chat();
    const room = await owner.createRoom([agent]);
    const host = await manualHost(agent);
    await owner.say(room, "migrate");
    const turn = await host.startTurn(room);
    const offering = await host.openCard(turn);
    const plain = await host.openCard(turn, { details: { ...offering.details, sessionRules: [] } });
    expect((await owner.answer(offering, "allow_session")).answer.decision).toBe("allow_session");
    expect((await owner.answer(plain, "allow_session")).answer.decision).toBe("allow");
  });

  test("a card is answered once, by its answerer, with something it offered; others see one line", async () => {
    const { server, owner, agent } = await chat();
    const teammate = await server.person("teammate");
    const room = await owner.createRoom([agent, teammate]);
    const host = await manualHost(agent);
    const overheard = await teammate.listen();
    await teammate.say(room, "@claude migrate");
    const card = await host.openCard(await host.startTurn(room));

    expect(await teammate.openCards()).toEqual([]);
    await expect(teammate.answer(card, "allow")).rejects.toMatchObject({ status: 403 });
    await expect(host.answer(card, "allow")).rejects.toMatchObject({ status: 403 });
    await expect(owner.answer(card, "allow_reads")).rejects.toMatchObject({ status: 400 });
    const race = await Promise.allSettled(
      [1, 2].map(() => owner.answer(card, { decision: "deny", feedback: "migrate later" })),
    );
    expect(race.map(({ status, reason }) => reason?.status ?? status).sort()).toEqual([409, "fulfilled"]);

    await overheard.next("card.updated", ({ state }) => state === "answered");
    const listed = await teammate.call(api.listRoomCards, { params: room });
    expect(listed.items).toMatchObject([{ summary: "Run a command", details: null, answer: { decision: "deny" } }]);
    expect(JSON.stringify([overheard.events, listed])).not.toMatch(/npm run migrate|migrate later|srv/);
    const { items } = await owner.call(api.listAudit);
    expect(items[0]).toMatchObject({
      action: "approval.deny",
      summary: "Denied: Run a command (@claude, for @teammate) in the room of @owner, @claude, @teammate",
    });
  });

  test("a card that nobody answers expires", async () => {
    const { owner, agent, room } = await chat();
    const host = await manualHost(agent);
    const events = await host.listen();
    await owner.say(room, "go");
    const card = await host.openCard(await host.startTurn(room), { expiresInSeconds: 0.001 });
    expect(await events.next("card.updated", ({ state }) => state !== "open")).toMatchObject({ state: "expired" });
    await expect(owner.answer(card, "allow")).rejects.toMatchObject({ status: 409 });
  });
});
