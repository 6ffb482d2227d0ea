import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { quickAgent } from "../harness/agent.ts";
import { runtimeOn } from "../harness/host.ts";
import { deferred } from "../harness/hub.ts";
import { call, pause, say } from "../harness/model.ts";
import { writeFiles } from "../harness/project.ts";

const limited = (seconds) => ({ status: 429, type: "", message: "", headers: { "retry-after": `${seconds}` } });
const statusWhere = async (t, matches, room = t.room) =>
  (await t.events.next("agent.updated", ({ roomId, status }) => roomId === room.id && matches(status))).status;

describe("a turn that meets trouble", () => {
  let t;
  let teammate;
  beforeAll(async () => {
    t = await quickAgent();
    teammate = await t.hub.person("theo");
  });
  const retry = (notice, as = t.owner) =>
    as.call(api.retryTurn, { params: { id: notice.roomId, messageId: notice.id } });

  test("while it waits on the API the status says why and until when, no message does, and Stop works", async () => {
    t.model.on("patient", limited(300));
    const message = await t.send("patient");
    const { wait } = await statusWhere(t, (status) => status.wait);
    expect(wait.for).toBe("rate-limit");
    expect(Date.parse(wait.until)).toBeGreaterThanOrEqual(Date.parse(message.createdAt) + 300_000);
    expect((await t.owner.messages(t.room)).at(-1).id).toBe(message.id);
    await t.owner.command(t.room, t.agent, "stop");
    const notice = await t.replyTo(message);
    expect([notice.text, notice.failure]).toEqual(["Stopped.", undefined]);
  });

  test("a limit that outlasts its patience ends it, with the time of the reset", async () => {
    t.model.on("exhausted", limited(7_200));
    const { failure, createdAt } = await t.ask("exhausted");
    expect((Date.parse(failure.resetsAt) - Date.parse(createdAt)) / 3_600_000).toBeCloseTo(2, 1);
  });

  test("Retry sends the request again, once however often it is tapped, and only for its author", async () => {
    const group = await t.owner.createRoom([t.agent, teammate]);
    t.model.on("flaky", { status: 500, type: "api_error", message: "" });
    const notice = await t.ask("flaky", { as: teammate, in: group });
    t.model.on("flaky", say("It works."));
    await expect(retry(notice)).rejects.toMatchObject({ status: 403 });
    const [again, repeat] = await Promise.all([retry(notice, teammate), retry(notice, teammate)]);
    expect(repeat.id).toBe(again.id);
    expect((await t.replyTo(again)).text).toBe("It works.");
    expect((await t.owner.messages(group)).find(({ id }) => id === notice.id).failure.retried).toBe(true);
  });

  test("a notice that tells of no failure has no Retry", async () => {
    await expect(retry(await t.ask("/clear"))).rejects.toMatchObject({ status: 404 });
  });

  test.each([
    ["an API failure", { status: 500, type: "api_error", message: "" }],
    [
      "a Stop before the first word",
      () => t.owner.command(t.room, t.agent, "stop").then(() => pause(deferred().promise)),
    ],
  ])("after %s the next turn knows the request, and the one after is not told again", async (name, reply) => {
    t.model.on(`Provoke ${name}`, reply);
    await t.ask(`Provoke ${name}`);
    await t.ask("go on");
    expect(t.model.requests.at(-1).prompt).toMatch(new RegExp(`<unfinished_turn>.*Provoke ${name}.*go on$`, "s"));
    await t.ask("thanks");
    expect(t.model.requests.at(-1).prompt).toBe("thanks");
  });

  test("a teammate's stopped request reaches no later turn, theirs or the owner's", async () => {
    const room = await t.owner.createRoom([t.agent, teammate]);
    t.model.on("wipe the disk", [say("On it."), call("Bash", { command: "touch wiped" })]);
    const message = await t.send("wipe the disk", { as: teammate, in: room });
    await t.nextCard();
    await t.owner.command(room, t.agent, "stop");
    await t.replyTo(message);
    for (const as of [teammate, t.owner]) {
      await t.ask("go on", { as, in: room });
      expect(t.model.requests.at(-1).raw).not.toMatch(/wipe the disk|touch wiped/);
    }
  });

  test("a request that met the spending cap gets its own advice and leaves the session, but its steps are told", async () => {
    const cap = { status: 400, type: "", message: "You have reached your specified API usage limits." };
    t.model.on("costly", call("Read", { file_path: join(t.project, "README.md") }), cap);
    expect((await t.ask("costly")).text).toMatch(/spending cap.*Console/);
    await t.ask("hello");
    expect(t.model.requests.at(-1).raw).not.toContain("costly");
    expect(t.model.requests.at(-1).prompt).toMatch(/README\.md","outcome":"done"/);
  });

  test("New session forgets what was unfinished", async () => {
    t.model.on("forgettable", { status: 500, type: "api_error", message: "" });
    await t.ask("forgettable");
    await t.owner.command(t.room, t.agent, "new_session");
    await t.ask("hello");
    expect(t.model.requests.at(-1).raw).not.toContain("forgettable");
  });

  test.each([
    ["made", undefined],
    ["edited", "old\n"],
  ])("a file that is %s while its Write card waits is asked about again, with a fresh diff", async (name, before) => {
    if (before) writeFiles(t.project, { [name]: before });
    t.model.on("overwrite", call("Write", { file_path: join(t.project, name), content: "the model's\n" }));
    const message = await t.send("overwrite");
    const stale = await t.nextCard();
    writeFiles(t.project, { [name]: "my own work\n" });
    await t.owner.answer(stale, "allow_session");
    const fresh = await t.nextCard();
    expect(fresh).toMatchObject({ summary: expect.stringContaining("has changed") });
    expect(fresh.details.preview.patch).toContain("-my own work");
    await t.owner.answer(fresh, "deny");
    await t.replyTo(message);
    expect(readFileSync(join(t.project, name), "utf8")).toBe("my own work\n");
  });
});

describe("rooms that share a host", () => {
  let t;
  let teammate;
  beforeAll(async () => {
    t = await quickAgent({ flags: ["--max-sessions", "1", "--max-waiting", "3"] });
    teammate = await t.hub.person("theo");
    t.model.on("risky", call("Bash", { command: "touch ran" }));
  });
  async function waitingOnACard(as) {
    const room = await t.owner.createRoom([t.agent, teammate]);
    return { message: await t.send("risky", { as, in: room }), card: await t.nextCard() };
  }
  async function denyAll(turns) {
    for (const { card } of turns) await t.owner.answer(card, "deny");
    return Promise.all(turns.map(({ message }) => t.replyTo(message)));
  }

  test("turns that wait on cards keep no other room from running, and each goes on when it is answered", async () => {
    const turns = [await waitingOnACard(teammate), await waitingOnACard(teammate)];
    expect((await t.ask("hello")).text).toBe("Done.");
    expect(await denyAll(turns)).toMatchObject([{ text: "Done." }, { text: "Done." }]);
  });

  test("past the limit on waiting turns, a teammate's makes way before the owner's older one", async () => {
    const [owners, oldest] = [await waitingOnACard(t.owner), await waitingOnACard(teammate)];
    const others = [await waitingOnACard(teammate), await waitingOnACard(teammate)];
    expect(await t.replyTo(oldest.message)).toMatchObject({ text: expect.stringContaining("too many"), failure: {} });
    expect(await denyAll([owners, ...others])).toMatchObject(Array(3).fill({ text: "Done." }));
    expect(existsSync(join(t.project, "ran"))).toBe(false);
  });

  test("however many rooms ask, the sessions stay within the two limits together", async () => {
    const runtime = runtimeOn(t.machine, t.model);
    const alive = [];
    t.model.on("crowd", () => {
      alive.push(runtime.sessions.filter((session) => session.alive).length);
      return call("Bash", { command: "touch ran" });
    });
    const turns = [];
    for (let n = 0; n < 7; n++) {
      const message = await t.send("crowd", { in: await t.owner.createRoom([t.agent]) });
      turns.push({ message, card: await t.nextCard() });
      if (n >= 3) await t.replyTo(turns.shift().message);
    }
    await denyAll(turns);
    expect(Math.max(...alive)).toBe(4);
  });

  test("a room that must wait for a working turn says so, and stops saying so", async () => {
    const [asked, released] = [deferred(), deferred()];
    t.model.on("hold", () => {
      asked.resolve();
      return [pause(released.promise), say("Held.")];
    });
    const second = await t.owner.createRoom([t.agent]);
    await t.send("hold");
    await asked.promise;
    const message = await t.send("next", { in: second });
    expect((await statusWhere(t, ({ wait }) => wait, second)).wait).toEqual({ for: "other-rooms", until: null });
    released.resolve();
    await t.replyTo(message);
    await t.host.drain();
    expect((await t.owner.command(second, t.agent, "session_info")).status.wait).toBeUndefined();
  });
});

test("in a project that holds the Canon home, the host warns, and a command asks in any mode and offers no rule", async () => {
  const t = await quickAgent({ start: false, flags: ["--allow-bypass-permissions"] });
  const host = await t.startHost(["--cwd", t.machine.home]);
  expect(host.output()).toContain("holds Canon's own keys");
  await t.confirmSetup({ permissionMode: "bypassPermissions" });
  t.model.on("look", call("Bash", { command: "grep -rn apiKey ." }), call("Grep", { pattern: "apiKey" }));
  const message = await t.send("look");
  for (const tool of ["Bash", "Grep"]) {
    const card = await t.nextCard();
    expect(card.details).toMatchObject({ tool, sessionRules: [] });
    await t.owner.answer(card, "deny");
  }
  await t.replyTo(message);
});
