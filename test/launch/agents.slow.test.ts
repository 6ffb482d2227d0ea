import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { saveProfile } from "../../src/local/agent-profiles.ts";
import { testAgent } from "../harness/agent.ts";
import { registerAgent } from "../harness/hub.ts";
import { inProcessMachine } from "../harness/in-process.ts";
import { call } from "../harness/model.ts";

test("profiles are chosen by CANON_AGENT, listed with their state, and revived exactly as they were started", async () => {
  const t = await testAgent({ start: false });
  const machine = inProcessMachine(t.model.env);
  const { environmentId, api, stream } = await t.owner.client.identify();
  const profile = (agent) => ({
    name: agent.name,
    handle: agent.handle,
    agentId: agent.id,
    apiKey: agent.token,
    environmentId,
    endpoints: { hub: t.hub.url, api, stream },
  });
  await saveProfile("frontend", profile(t.agent), machine.env);
  await saveProfile("unbound", { ...profile(await registerAgent(t.owner, "Old")), environmentId: null }, machine.env);
  expect(await machine.canon(["host"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/CANON_AGENT=frontend.*CANON_AGENT=unbound/s),
  });
  expect(await machine.canon(["host"], { env: { CANON_AGENT: "unbound" } })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/Reconnect.*register/s),
  });

  const env = { CANON_AGENT: "frontend", CANON_TURN_VERBOSITY: "quiet" };
  const host = await machine.serve(["host", "--default-execution-mode", "locked"], { cwd: t.project, env });
  const states = async () =>
    JSON.parse((await machine.canon(["agents", "--json"])).stdout).items.map(({ name, state }) => `${name}: ${state}`);
  expect(await states()).toEqual(["frontend: running", "unbound: never started"]);
  await host.stop("SIGKILL");
  expect(await states()).toContain("frontend: stopped");
  expect(readFileSync(join(machine.canonHome, "agents", t.agent.id, "launch.json"), "utf8")).not.toContain(
    t.agent.token,
  );

  const revived = machine.launch(["agents", "revive", "Frontend"], { env: { CANON_TURN_VERBOSITY: "verbose" } });
  t.model.on("where", call("Bash", { command: "pwd" }));
  expect((await t.ask("where")).trail).toEqual([]);
  expect(t.model.lastResults()[0].text).toBe(t.project);
  expect((await revived.stop()).exitCode).toBe(0);
  expect(await states()).toContain("frontend: stopped");
});

test("revive asks for the secrets that were not stored, and passes them on", async () => {
  const t = await testAgent();
  await t.host.stop();
  const revive = ["agents", "revive", t.agent.handle];
  expect(await t.machine.canon(revive, { env: { CANON_API_KEY: "" } })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("started with CANON_API_KEY"),
  });
  t.machine.launch(revive);
  expect((await t.ask("hello")).kind).toBe("turn_complete");
});
