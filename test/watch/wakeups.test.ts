import { afterEach, describe, expect, test, vi } from "vitest";
import { api, newClientId } from "../../src/client/index.ts";
import { fireDueWakeups } from "../../src/hub/wakeups/firing.ts";
import { dialects } from "../harness/databases.ts";
import { manualHost, registerAgent, testHub } from "../harness/hub.ts";

const BEFORE_THE_OPEN = { kind: "market", market: "us", edge: "open", offsetMinutes: -30 };

afterEach(() => vi.useRealTimers());

async function setUp(dialect, now) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(now) });
  const server = await testHub(dialect);
  const owner = await server.person("olivia");
  const agent = await registerAgent(owner);
  const room = await owner.createRoom([agent]);
  const params = { id: room.id, handle: agent.handle };
  return {
    ...{ server, owner, agent, room, params },
    set: (schedule, more) =>
      owner.call(api.setWakeup, { params, body: { clientId: newClientId(), prompt: "Brief me", schedule, ...more } }),
    list: async () => (await owner.call(api.listWakeups, { params })).items,
    fired: async () =>
      (await owner.messages(room)).filter(({ kind }) => kind === "wakeup").map(({ wakeup }) => wakeup.dueAt),
  };
}

/** Sets the clock, and has each of these hub processes look for what is due. */
async function at(time, ...servers) {
  vi.setSystemTime(new Date(time));
  await Promise.all(servers.map(({ hub }) => fireDueWakeups(hub)));
}

describe.each(dialects)("on %s", (dialect) => {
  test("30 minutes before the US open follows the clocks, skips a holiday, and fires once across a restart", async () => {
    const { server, agent, room, set, list, fired } = await setUp(dialect, "2027-03-12T12:00:00Z");
    const host = await manualHost(agent);
    async function runTurn() {
      const turn = await host.startTurn(room);
      await host.endTurn(turn, "All quiet.");
      return turn.message;
    }
    expect(await set(BEFORE_THE_OPEN)).toMatchObject({
      when: "30 minutes before the US open",
      nextAt: "2027-03-12T14:00:00.000Z",
    });
    await at("2027-03-12T13:59:59Z", server);
    expect(await fired()).toEqual([]);
    await at("2027-03-12T14:00:00Z", server);
    expect(await runTurn()).toMatchObject({ kind: "wakeup", text: "Brief me", author: { handle: "olivia" } });

    await server.close();
    const restarted = await server.again();
    await at("2027-03-12T14:00:30Z", restarted);
    expect(await fired()).toEqual(["2027-03-12T14:00:00.000Z"]);
    // New York's clocks go forward on Sunday the 14th.
    expect((await list())[0].nextAt).toBe("2027-03-15T13:00:00.000Z");

    await restarted.close();
    vi.setSystemTime(new Date("2027-03-25T20:00:00Z"));
    const processes = [await server.again(), ...(dialect === "postgres" ? [await server.again({ port: 0 })] : [])];
    await at("2027-03-25T20:00:01Z", ...processes);
    await runTurn();
    await at("2027-03-26T13:00:00Z", ...processes);
    // Nine mornings were missed, and Friday the 26th is Good Friday.
    expect(await fired()).toEqual(["2027-03-12T14:00:00.000Z", "2027-03-15T13:00:00.000Z"]);
    expect((await list())[0].nextAt).toBe("2027-03-29T13:00:00.000Z");
  });

  test("an offline agent finds one turn waiting, a paused wakeup none, and unread messages stay unread", async () => {
    const { server, owner, agent, room, params, set, fired } = await setUp(dialect, "2027-06-01T00:30:00Z");
    const { id: wakeupId } = await set({ kind: "cron", cron: "0 * * * *", timeZone: "asia/kolkata" });
    await agent.say(room, "Unread");
    for (const hour of [1, 2, 3]) await at(`2027-06-01T0${hour}:30:00Z`, server);
    expect(await fired()).toEqual(["2027-06-01T01:30:00.000Z"]);
    expect(await owner.call(api.getRoom, { params })).toMatchObject({
      readSeq: 0,
      agents: [{ queued: 1 }],
      lastMessage: { excerpt: "Wakeup: Brief me" },
    });

    await owner.command(room, agent, "stop_and_clear");
    const pause = (paused) => owner.call(api.pauseWakeup, { params: { ...params, wakeupId }, body: { paused } });
    await pause(true);
    await at("2027-06-01T05:00:00Z", server);
    expect((await pause(false)).nextAt).toBe("2027-06-01T05:30:00.000Z");
    expect(await fired()).toHaveLength(1);
  });

  test("a time is worked out again when it is due, one for once is not set twice, and the calendar's end is told", async () => {
    const { server, owner, room, set, list, fired } = await setUp(dialect, "2028-12-25T00:00:00Z");
    await set(BEFORE_THE_OPEN);
    const asAnOlderCalendarHadIt = { due_at: "2028-12-25T14:00:00.000Z" };
    await server.hub.write(({ db }) => db.updateTable("wakeups").set(asAnOlderCalendarHadIt).execute());
    const once = [{ kind: "once", at: "2028-12-25T09:00:00+01:00" }, { clientId: "once" }];
    await set(...once);
    await at("2028-12-25T14:00:00Z", server);
    await set(...once);
    expect(await fired()).toEqual(["2028-12-25T08:00:00.000Z"]);
    expect(await list()).toMatchObject([{ nextAt: "2028-12-26T14:00:00.000Z" }]);
    await expect(set(once[0])).rejects.toMatchObject({ status: 400, message: expect.stringContaining("has passed") });

    await at("2028-12-29T14:00:00Z", server);
    expect((await owner.messages(room)).at(-1)).toMatchObject({
      kind: "notice",
      text: expect.stringContaining("2028-12-31"),
    });
  });

  test("only the owner, or the agent on the owner's running turn, sets one, and it wakes nobody else", async () => {
    const { server, owner, agent } = await setUp(dialect, "2027-06-01T00:00:00Z");
    const [bob, other] = [await server.person("bob"), await registerAgent(owner, "Other")];
    const room = await owner.createRoom([agent, other, bob]);
    const body = { clientId: "1", prompt: "Ask @other", schedule: BEFORE_THE_OPEN };
    await expect(bob.call(api.setWakeup, { params: { id: room.id, handle: "claude" }, body })).rejects.toMatchObject({
      status: 403,
    });
    const host = await manualHost(agent);
    async function turnOf(person) {
      await person.say(room, "@claude keep watch");
      const turn = await host.startTurn(room);
      const set = () =>
        host.call(api.setTurnWakeup, { params: turn, body }).then(
          () => "set",
          ({ code }) => code,
        );
      const during = await set();
      await host.endTurn(turn, "Done.");
      return [during, await set()];
    }
    expect(await turnOf(bob)).toEqual(["forbidden", "forbidden"]);
    expect(await turnOf(owner)).toEqual(["set", "turn_over"]);

    await at("2027-06-01T13:00:00Z", server);
    const { agents } = await bob.call(api.getRoom, { params: room });
    expect(Object.fromEntries(agents.map(({ agent, queued }) => [agent.handle, queued]))).toEqual({
      claude: 1,
      other: 0,
    });
    await owner.call(api.removeMember, { params: { id: room.id, handle: "olivia" } });
    await at("2027-06-02T13:00:00Z", server);
    expect((await bob.messages(room)).filter(({ kind }) => kind === "wakeup")).toHaveLength(1);
  });
});
