import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { dialects } from "../harness/databases.ts";
import { manualHost, registerAgent, testHub } from "../harness/hub.ts";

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
    expect((await seenBy(bob)).spenders).toMatchObject([{ periodUsd: 0.25, limits: [] }]);
    expect(await seenBy(eve)).toEqual({ days: 30, spenders: [], starters: [], recent: [] });
  });
});
