import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bundledClaude } from "../harness/claude.ts";
import { cleanUp } from "../harness/clean-up.ts";
import { canonScript } from "../harness/machine.ts";
import { call, testModel } from "../harness/model.ts";
import { channelWorld, openSession } from "./session.ts";

const NPM_TEST = { command: "npm test", description: "Run the tests" };

test("a relayed prompt is the owner's to answer, and a session rule covers only the owner's whole previews", async () => {
  const { hub, owner, agent, room, machine, nextCard, closing } = await channelWorld();
  const bob = await hub.person("bob");
  const group = await owner.createRoom([agent, bob]);
  const session = await openSession(machine, { flags: ["--bridge-port", "0", "--allow-from", "*"] });
  await session.prompt("aaaab", "mcp__canon-channel__reply", { text: "Hello" });
  expect(await session.verdicts.take()).toEqual({ request_id: "aaaab", behavior: "allow" });

  await owner.say(room, "hello");
  await session.messages.take();
  await owner.say(group, "@claude run the tests");
  await session.messages.take();
  await session.prompt("bbbbb", "Bash", NPM_TEST);
  const card = await nextCard();
  expect(card).toMatchObject({
    roomId: group.id,
    details: { preview: NPM_TEST, sessionRules: ["Bash(npm test), exactly"] },
  });
  await expect(bob.answer(card, "allow")).rejects.toMatchObject({ name: "HubError" });
  await owner.answer(card, "allow_session");
  expect(await session.verdicts.take()).toEqual({ request_id: "bbbbb", behavior: "allow" });
  await session.prompt("ccccc", "Bash", NPM_TEST);
  expect(await session.verdicts.take()).toEqual({ request_id: "ccccc", behavior: "allow" });

  await session.prompt("ddddd", "Bash", '{"command": "npm test", "description": "a ⋯ 90 code points elided ⋯ z"}');
  const shortened = await nextCard();
  expect(shortened.summary).toBe("Run a command, perhaps not shown in full");
  expect(shortened.details.sessionRules).toEqual([]);
  await owner.answer(shortened, "deny");
  expect(await session.verdicts.take()).toEqual({ request_id: "ddddd", behavior: "deny" });

  await bob.say(group, "@claude run them for me");
  await session.messages.take();
  await owner.say(room, "a later word from the owner");
  await session.messages.take();
  await session.prompt("eeeee", "Bash", NPM_TEST);
  const forBob = await nextCard();
  expect(forBob).toMatchObject({
    roomId: room.id,
    summary: "Run a command, after a message from @bob",
    answerer: { handle: "olivia" },
    details: { sessionRules: [] },
  });

  await session.reply({ room_id: group.id, text: "It was allowed in the terminal." });
  expect(await closing(forBob)).toMatchObject({ state: "cancelled" });
  expect(await session.verdicts.take()).toEqual({ request_id: "eeeee", behavior: "deny" });
  await session.prompt("fffff", "Bash", NPM_TEST);
  expect(await session.verdicts.take()).toEqual({ request_id: "fffff", behavior: "allow" });
});

test("a new session finds the owner's room, and a card that times out denies", async () => {
  const { owner, room, machine, nextCard, closing } = await channelWorld();
  const earlier = await openSession(machine);
  await owner.say(room, "hello");
  await earlier.messages.take();
  await earlier.client.close();

  const session = await openSession(machine, { flags: ["--bridge-port", "0", "--card-timeout", "0.2s"] });
  await session.prompt("aaaaa", "Bash", NPM_TEST);
  expect(await closing(await nextCard())).toMatchObject({ roomId: room.id, state: "expired" });
  expect(await session.verdicts.take()).toEqual({ request_id: "aaaaa", behavior: "deny" });
});

test("the bridge takes the next free port, wants its token, and withdraws a card when the caller leaves", async () => {
  const taken = createServer().listen(0, "127.0.0.1");
  await once(taken, "listening");
  cleanUp(() => taken.close());
  const { owner, room, machine, nextCard, closing } = await channelWorld();
  const session = await openSession(machine, { flags: ["--bridge-port", String(taken.address().port)] });
  const [, url, port, token] = /(http:\/\/127\.0\.0\.1:(\d+)), with the token ([\w-]+)/.exec(session.bridgeLine);
  expect(Number(port)).toBeGreaterThan(taken.address().port);
  const body = JSON.stringify({ tool_name: "Bash", tool_input: NPM_TEST });
  const post = (headers, more) => fetch(url, { method: "POST", headers, body, ...more });
  const bearer = { Authorization: `Bearer ${token}` };

  expect((await post({})).status).toBe(401);
  expect((await post({ Authorization: `Bearer ${token}x` })).status).toBe(401);
  expect((await post(bearer, { body: "{" })).status).toBe(400);
  expect(await (await post({ "x-canon-approval-token": token })).json()).toEqual({});

  await owner.say(room, "hello");
  await session.messages.take();
  const leave = new AbortController();
  const asking = post(bearer, { signal: leave.signal }).catch(() => {});
  const card = await nextCard();
  leave.abort();
  await asking;
  expect(await closing(card)).toMatchObject({ state: "cancelled" });
});

test("the real runtime's PermissionRequest hook reaches a card, and obeys the answer", async () => {
  const model = await testModel();
  const { owner, room, machine, nextCard } = await channelWorld(model.env);
  const hookInput = JSON.stringify({ tool_name: "Bash", tool_input: NPM_TEST });
  expect(await machine.canon(["channel", "hook"], { input: hookInput })).toMatchObject({ exitCode: 0, stdout: "" });
  const session = await openSession(machine, { env: { CANON_CLAUDE_APPROVAL_TOKEN: "chosen-by-the-owner" } });
  expect(session.bridgeLine).not.toContain("chosen-by-the-owner");
  await owner.say(room, "hello");
  await session.messages.take();

  model.on("make both", call("Bash", { command: "touch allowed" }), call("Bash", { command: "touch refused" }));
  const command = `"${process.execPath}" "${canonScript}" channel hook`;
  const settings = JSON.stringify({ hooks: { PermissionRequest: [{ hooks: [{ type: "command", command }] }] } });
  const claude = machine.spawn(
    bundledClaude,
    ["-p", "make both", "--permission-mode", "default", "--settings", settings],
    { input: "" },
  );
  const card = await nextCard();
  expect(card.details.preview).toMatchObject({ command: "touch allowed" });
  await owner.answer(card, "allow");
  await owner.answer(await nextCard(), { decision: "deny", feedback: "one is enough" });

  expect((await claude).exitCode).toBe(0);
  expect(["allowed", "refused"].map((name) => existsSync(join(machine.home, name)))).toEqual([true, false]);
  expect(model.saw("@olivia said no: one is enough")).toBe(true);
});
