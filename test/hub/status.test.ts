import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { dialects } from "../harness/databases.ts";
import { manualHost, registerAgent, testHub } from "../harness/hub.ts";

const details = {
  directory: "/srv",
  branch: null,
  worktree: false,
  sessionId: null,
  observedModel: null,
  observedPermissionMode: null,
  sessionRules: [],
};

describe.each(dialects)("an agent's status on %s", (dialect) => {
  async function watched() {
    const server = await testHub(dialect);
    const owner = await server.person("owner");
    const agent = await registerAgent(owner);
    const room = await owner.createRoom([agent]);
    const host = await manualHost(agent);
    const events = await owner.listen();
    /** What the room has been told since the last call. */
    async function told() {
      await owner.call(api.updateProfile, { body: {} });
      await events.next("accounts.changed");
      return events.events.splice(0).flatMap(({ type, data }) => (type === "agent.updated" ? data.status : []));
    }
    return { owner, agent, room, host, told };
  }

  test("is announced once for a write that changes it in several ways", async () => {
    const { owner, agent, room, host, told } = await watched();
    for (const text of ["one", "two"]) await owner.say(room, text);
    const turn = await host.startTurn(room);
    await Promise.all([host.openCard(turn), host.openCard(turn)]);
    expect((await told()).map(({ state }) => state)).toEqual(["working", "working", "working", "waiting"]);
    const { status } = await owner.command(room, agent, "stop_and_clear");
    expect(await told()).toEqual([status]);
  });

  test("is not announced when nothing changed", async () => {
    const { owner, agent, room, host, told } = await watched();
    const body = { context: { tokens: 1, maxTokens: 10 }, details };
    for (let times = 0; times < 3; times++) await host.call(api.reportSession, { params: room, body });
    await owner.command(room, agent, "stop");
    expect(await told()).toMatchObject([{ context: body.context }]);
  });

  test("turns to offline when the lease that the hub was given runs out", async () => {
    const server = await testHub(dialect, { timing: { hostLeaseMs: 300, sweepMs: 10 } });
    const owner = await server.person("owner");
    const agent = await registerAgent(owner);
    await owner.createRoom([agent]);
    const events = await owner.listen();
    await manualHost(agent);
    await events.next("agent.updated", ({ status }) => status.state === "offline");
    expect(events.of("agent.updated").map(({ status }) => status.state)).toEqual(["idle", "offline"]);
  });
});
