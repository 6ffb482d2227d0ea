import { expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { ensureOwnerAndAgent } from "../../src/hub/owner-and-agent.ts";
import { registerAgent, testHub } from "../harness/hub.ts";

/** A hub on which `canon up` has run once for its first admin, who has since made Tom an admin too. */
async function startedOnce() {
  const server = await testHub();
  const start = (flags) => ensureOwnerAndAgent(server.hub, { newOwner: "olivia", ...flags });
  const first = await start();
  const [olivia, tom] = [await server.person("olivia"), await server.person("tom")];
  await olivia.call(api.setRole, { params: tom, body: { role: "admin" } });
  return { start, first, olivia, tom };
}

test("a removed agent is not made again until one is named", async () => {
  const { start, olivia } = await startedOnce();
  await olivia.call(api.removeAgent, { params: { handle: "claude" } });
  for (const flags of [{}, { agent: "claude" }])
    expect(await start(flags)).toMatchObject({
      owner: { handle: "olivia" },
      why: "@claude was removed from this hub.",
    });
  expect(await start({ agent: "helper" })).toMatchObject({ agent: { handle: "helper" } });
  expect(await start()).toMatchObject({ agent: { handle: "helper" } });
});

test("an agent that was registered again keeps its new key until it is named", async () => {
  const { start, first, olivia } = await startedOnce();
  const elsewhere = await registerAgent(olivia);
  expect((await start()).why).toMatch(/registered again/);
  await elsewhere.call(api.me);
  expect(await start({ agent: "claude" })).toMatchObject({ agent: { id: first.agent.id }, roomId: first.roomId });
  await expect(elsewhere.call(api.me)).rejects.toMatchObject({ status: 401 });
});

test("a removed owner's machine does not pass to the next admin until they are named", async () => {
  const { start, olivia, tom } = await startedOnce();
  await tom.call(api.removePerson, { params: olivia });
  for (const flags of [{}, { owner: "olivia" }])
    expect(await start(flags)).toEqual({ why: "@olivia was removed from this hub, with their agents." });
  const named = await start({ owner: "tom" });
  expect(await start()).toMatchObject({ owner: { handle: "tom" }, agent: { id: named.agent.id } });
});

test("an owner who is no longer an admin keeps their machine", async () => {
  const { start, first, olivia, tom } = await startedOnce();
  await tom.call(api.setRole, { params: olivia, body: { role: "member" } });
  expect(await start()).toMatchObject({ owner: { handle: "olivia" }, agent: { id: first.agent.id } });
});

test("someone else's agent cannot be named", async () => {
  const { start } = await startedOnce();
  await expect(start({ owner: "tom", agent: "claude" })).rejects.toThrow(/@claude is taken/);
});
