import { afterEach, describe, expect, test, vi } from "vitest";
import { api } from "../../src/client/index.ts";
import { dialects } from "../harness/databases.ts";
import { manualHost, registerAgent, testHub } from "../harness/hub.ts";

afterEach(() => vi.useRealTimers());

describe.each(dialects)("on %s", (dialect) => {
  test("each charge counts once, for its agent and its starter, and only they and admins see it", async () => {
    const hub = await testHub(dialect);
    const [admin, owner, bob, eve] = [
      await hub.person("ada"),
      await hub.person("olivia"),
      await hub.person("bob"),
      await hub.person("eve"),
    ];
    const agent = await registerAgent(owner);
    const room = await owner.createRoom([agent, bob]);
    const host = await manualHost(agent);
    async function charge(person, usd, daysAgo) {
      await person.say(room, "@claude hello");
      const turn = await host.startTurn(room);
      await host.endTurn(turn, "Hello.");
      return {
        clientId: turn.id,
        kind: "turn",
        workId: turn.id,
        usd,
        at: new Date(Date.now() - daysAgo * 86_400_000).toISOString(),
      };
    }
    // The second lies a little ahead, so that it is today's even if midnight passes during the test.
    const charges = [await charge(owner, 1, 2), await charge(bob, 0.25, -0.01), await charge(bob, 8, 40)];
    for (const reporter of [agent, agent, eve]) await reporter.call(api.reportCharges, { body: { charges } });
    await agent.call(api.showDailyLimits, { body: { name: "host", totalUsd: 5, perPersonUsd: null } });
    const seenBy = (person) => person.call(api.getSpending, { query: { timeZone: "europe/berlin" } });

    expect(await seenBy(owner)).toMatchObject({
      spenders: [{ account: { handle: "claude" }, todayUsd: 0.25, periodUsd: 1.25, limits: [{ totalUsd: 5 }] }],
      starters: [
        { account: { handle: "olivia" }, todayUsd: 0, periodUsd: 1 },
        { account: { handle: "bob" }, todayUsd: 0.25, periodUsd: 0.25 },
      ],
      recent: [{ usd: 0.25, roomId: room.id }, { usd: 1 }],
    });
    expect(await seenBy(admin)).toEqual(await seenBy(owner));
    expect((await seenBy(bob)).spenders).toMatchObject([{ periodUsd: 0.25, limits: [{ totalUsd: 5 }] }]);
    expect(await seenBy(eve)).toEqual({ days: 30, spenders: [], starters: [], recent: [] });
  });

  test("today and what is reached follow the host's day, and a teammate sees the cap that refuses them", async () => {
    // In Tokyo it is one in the morning. In Los Angeles the day before has fifteen hours to run.
    vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-06-01T16:00:00Z") });
    const hub = await testHub(dialect);
    const [owner, bob] = [await hub.person("olivia"), await hub.person("bob")];
    const agent = await registerAgent(owner);
    const room = await owner.createRoom([agent, bob]);
    await bob.say(room, "@claude hello");
    const turn = await (await manualHost(agent)).startTurn(room);
    const charge = (usd, at) => ({ clientId: at, kind: "turn", workId: turn.id, usd, at });
    const charges = [charge(9, "2026-06-01T14:00:00Z"), charge(2, "2026-06-01T15:30:00Z")];
    await agent.call(api.reportCharges, { body: { charges } });
    const limit = (timeZone) =>
      agent.call(api.showDailyLimits, { body: { name: "host", totalUsd: 10, perPersonUsd: 2, timeZone } });
    const seenBy = (person) => person.call(api.getSpending, { query: { timeZone: "America/Los_Angeles" } });

    await limit("Asia/Tokyo");
    expect(await seenBy(owner)).toMatchObject({
      spenders: [
        { todayUsd: 2, periodUsd: 11, limits: [{ timeZone: "Asia/Tokyo", reached: false, reachedByMe: false }] },
      ],
      starters: [{ todayUsd: 2 }],
    });
    expect((await seenBy(bob)).spenders[0].limits).toMatchObject([{ perPersonUsd: 2, reachedByMe: true }]);
    await limit("Europe/Berlin");
    expect((await seenBy(owner)).spenders).toMatchObject([{ todayUsd: 11, limits: [{ reached: true }] }]);
    await limit("Etc/Unknown");
    expect((await seenBy(owner)).spenders[0].limits).toEqual([{ name: "host", totalUsd: 10, perPersonUsd: 2 }]);
  });
});
