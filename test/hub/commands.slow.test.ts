import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { dialects, emptyDatabase } from "../harness/databases.ts";
import { actor, testHub } from "../harness/hub.ts";
import { inProcessMachine } from "../harness/in-process.ts";
import { createMachine } from "../harness/machine.ts";
import { send, statusOf } from "./raw.ts";

describe.each(dialects)("on %s", (dialect) => {
  test("canon hub, with token and link beside it, loses no acknowledged message to SIGKILL", async () => {
    const machine = inProcessMachine(
      dialect === "postgres" ? { CANON_DATABASE_URL: await emptyDatabase(dialect) } : {},
    );
    const first = await machine.serve(["hub", "--port", "0"]);
    const { url } = first.ready;
    await expect.poll(first.output).toMatch(/no people yet.*\n.* hub link admin/);
    const link = new URL((await machine.canon(["hub", "link", "@Owner"])).stdout);
    expect(link.origin).toBe(url);
    const signedIn = await send(url, "POST", "sign-in", { body: { code: link.hash.slice(1) } });
    expect(signedIn.json.me).toMatchObject({ handle: "owner", role: "admin" });

    const { stdout: token } = await machine.canon(["hub", "token", "owner"]);
    const owner = await actor(url, token);
    const room = await owner.createRoom([]);
    const drafts = Array.from({ length: 40 }, (_, index) => `Message ${index}`);
    const sending = drafts.map((text) => owner.say(room, text, { clientId: text }));
    await Promise.any(sending);
    await first.stop("SIGKILL");
    const acknowledged = (await Promise.allSettled(sending)).flatMap(({ value }) => value ?? []);

    const second = await machine.serve(["hub", "--port", "0"]);
    const back = await actor(second.ready.url, token);
    expect(await back.messages(room)).toEqual(expect.arrayContaining(acknowledged));
    await Promise.all(drafts.map((text) => back.say(room, text, { clientId: text })));
    expect((await back.messages(room)).map(({ text }) => text).sort()).toEqual(drafts.sort());
    await back.listen();
    expect((await second.stop()).exitCode).toBe(0);
    expect(first.output() + second.output()).not.toMatch(/canon_(api|lnk|dev|pag)_/);
  });
});

test("register finds the owner by handle or phone and reconnects; login signs in, unless denied", async () => {
  const server = await testHub();
  const [, owner] = [await server.person("admin"), await server.person("owner")];
  await owner.call(api.updateProfile, { body: { phone: "+15551234567" } });
  const inbox = await owner.listen();
  const machine = createMachine();
  async function answered(decision, ...args) {
    const running = machine.launch([...args, "--hub", server.url]);
    const card = await inbox.next("card.updated", ({ state }) => state === "open");
    await expect.poll(running.output).toContain(card.details.code);
    await owner.answer(card, decision);
    return { card, ...(await running.exited()) };
  }
  function stored(name) {
    const path = join(machine.canonHome, name);
    expect(statSync(path).mode & 0o777).toBe(0o600);
    return JSON.parse(readFileSync(path, "utf8"));
  }

  const registered = await answered("allow", "register", "--name", "Front End", "--owner", "owner");
  const profile = stored("agents.json").profiles["front-end"];
  expect(profile).toMatchObject({ environmentId: server.hub.environmentId, endpoints: { hub: server.url } });
  expect([registered.exitCode, (registered.stdout + registered.stderr).includes(profile.apiKey)]).toEqual([0, false]);
  const agent = await actor(server.url, profile.apiKey);
  expect(agent).toMatchObject({ kind: "agent", owner: { handle: "owner" } });

  const again = await answered("allow", "register", "--name", "Front End", "--phone", "+1 (555) 123-4567");
  expect(again.card.details.reconnects).toBe(true);
  expect((await actor(server.url, stored("agents.json").profiles["front-end"].apiKey)).id).toBe(agent.id);
  expect(await statusOf(agent.call(api.me))).toBe(401);

  await answered("allow", "login", "--owner", "owner");
  expect(await answered("deny", "login", "--owner", "owner")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("denied"),
  });
  expect((await actor(server.url, stored("credentials.json").token)).handle).toBe("owner");
});
