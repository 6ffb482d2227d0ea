import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { api } from "../../src/client/index.ts";
import { testAgent } from "../harness/agent.ts";
import { deferred } from "../harness/hub.ts";
import { createMachine } from "../harness/machine.ts";
import { call, pause, say } from "../harness/model.ts";
import { git, gitProject, writeFiles } from "../harness/project.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

let t;
let shop;
const inProject = (name) => join(t.project, name);
beforeAll(async () => {
  t = await testAgent({ files: { "CLAUDE.md": "PROJECT-NOTES" }, start: false });
  shop = gitProject(join(t.machine.home, "my dév", "café [shop]"), { ".gitignore": ".env\n" });
  writeFiles(shop, {
    ".env": "KEY=1",
    ".claude/settings.local.json": { permissions: { deny: ["Read(./.env)"] } },
    ".canon/config.json": { copyFiles: [".env"] },
  });
  symlinkSync(join(shop, ".."), join(t.machine.home, "dev"));
  t.host = await t.startHost(["--workspace-root", "~/dev"]);
});

describe("an owner's chat", () => {
  test("the host offers Claude Code's models, and its commands beside /plan", async () => {
    const { models, commands } = (await t.session()).descriptor;
    expect(models.find(({ id }) => id === "opus").thinkingLevels).toContain("max");
    expect(commands.map(({ name }) => name)).toEqual(expect.arrayContaining(["plan", "compact", "context"]));
  });

  test("the model gets Claude Code's own prompt and the project's notes, and not the agent's key", async () => {
    t.model.on("first", say("Answer to first"));
    expect((await t.ask("first")).text).toBe("Answer to first");
    expect(t.model.requests[0].system).toContain("Claude Code");
    expect([t.model.saw("PROJECT-NOTES"), t.model.saw(t.agent.token)]).toEqual([true, false]);
  });

  test("an attached image reaches the model", async () => {
    const { id } = await t.owner.upload(t.room, "dot.png", PNG);
    await t.ask("see this", { attachmentIds: [id] });
    expect(t.model.requests.at(-1).images).toBe(1);
  });

  test.each([
    ["a command", () => call("Bash", { command: "touch made" }), "made"],
    ["a command with no suggested rule", () => call("Bash", { command: "echo $(date) > dated" }), "dated"],
    ["edits", (n) => call("Write", { file_path: inProject(`written-${n}`), content: "x" }), "written-2"],
  ])("a session rule for %s spares the next card, and is not written into the project", async (_, step, file) => {
    t.model.on("once", step(1));
    t.model.on("twice", step(2));
    const message = await t.send("once");
    await t.owner.answer(await t.nextCard(), "allow_session");
    await t.replyTo(message);
    await t.ask("twice");
    expect(t.model.lastResults()).toMatchObject([{ failed: false }]);
    expect(existsSync(inProject(file))).toBe(true);
    expect(git(t.project, "status", "--short", "--ignored")).not.toContain(".claude");
  });

  test("a turn of many calls to the hub prints no warning in the host's terminal", async () => {
    t.model.on("look back", Array(12).fill(call("mcp__canon__read_history")));
    for (const text of ["look back", "one", "two", "three", "four", "five"]) await t.ask(text);
    expect(t.host.output()).not.toContain("Warning");
  });

  test("Canon's own files are out of reach, even for the owner, and its key is not in a command's environment", async () => {
    t.model.on(
      "pry",
      call("Read", { file_path: join(t.machine.canonHome, "agents", t.agent.id, "home.json") }),
      call("Bash", { command: "env | cat; touch pried" }),
    );
    const message = await t.send("pry");
    await t.owner.answer(await t.nextCard(), "allow");
    await t.replyTo(message);
    const [read, shell] = t.model.lastResults();
    expect(read.failed).toBe(true);
    expect(shell.text).toContain("CANON_HOME");
    expect(t.model.saw(t.agent.token)).toBe(false);
  });
});

describe("a project whose path has spaces, accents and brackets", () => {
  async function roomInShop(executionMode) {
    const room = await t.owner.createRoom([t.agent]);
    const { projects } = (await t.session()).descriptor;
    await t.confirmSetup({ projectId: projects.find(({ path }) => path === shop).id, executionMode }, room);
    return room;
  }

  test("a deny rule that it has not committed holds in its worktree", async () => {
    const room = await roomInShop("worktree");
    await t.ask("hello", { in: room });
    await expect.poll(async () => (await t.session(room)).details).not.toBeNull();
    t.model.on("peek", call("Read", { file_path: join((await t.session(room)).details.directory, ".env") }));
    await t.ask("peek", { in: room });
    expect(t.model.lastResults()).toMatchObject([{ failed: true, text: expect.stringContaining("denied") }]);
  });

  test("a session rule for edits holds", async () => {
    const room = await roomInShop("locked");
    t.model.on("write", ...["x", "y"].map((name) => call("Write", { file_path: join(shop, name), content: "" })));
    const message = await t.send("write", { in: room });
    await t.owner.answer(await t.nextCard(), "allow_session");
    await t.replyTo(message);
    expect(existsSync(join(shop, "y"))).toBe(true);
  });
});

describe("a session's controls", () => {
  beforeAll(() => t.owner.command(t.room, t.agent, "new_session").then(() => {}));

  test("/plan ends on a review card, and the next turn is in the earlier mode", async () => {
    await t.confirmSetup({ permissionMode: "acceptEdits" });
    const planFile = ({ raw }) => /[^\s"]*\/plans\/[\w-]+\.md/.exec(raw)[0];
    t.model.on(
      "a dark theme",
      (request) => call("Write", { file_path: planFile(request), content: "1. Paint it black" }),
      call("ExitPlanMode"),
    );
    const message = await t.send("/plan a dark theme");
    const card = await t.nextCard();
    expect(card.details).toEqual({ kind: "plan", plan: "1. Paint it black" });
    await t.owner.answer(card, { decision: "deny", feedback: "Too dark" });
    await t.replyTo(message);
    expect(t.model.lastResults().at(-1).text).toContain("Too dark");

    t.model.on("write", call("Write", { file_path: join(t.project, "unasked"), content: "" }));
    await t.ask("write");
    expect(existsSync(join(t.project, "unasked"))).toBe(true);
  });

  test("model, thinking level and mode change in the middle of a turn", async () => {
    const [asked, changed] = [deferred(), deferred()];
    t.model.on(
      "change",
      () => {
        asked.resolve();
        return [pause(changed.promise), call("Write", { file_path: join(t.project, "asked"), content: "" })];
      },
      say("Changed."),
    );
    const message = await t.send("change");
    await asked.promise;
    await t.confirmSetup({ model: "sonnet", thinkingLevel: "low", permissionMode: "default" });
    // The host takes events in order, so once it has answered this it has had the change.
    await t.owner.call(api.getDiff, { params: t.params(t.room) });
    changed.resolve();
    await t.owner.answer(await t.nextCard(), "deny");
    await t.replyTo(message);
    await t.ask("hello");
    expect(t.model.requests.at(-1)).toMatchObject({ model: expect.stringContaining("sonnet"), effort: "low" });
  });

  test("the owner's slash commands reach the runtime, and a path does not pass for one", async () => {
    expect((await t.ask("/context")).text).toMatch(/tokens/i);
    await t.ask("/etc/hosts is odd");
    expect(t.model.requests.at(-1).prompt).toMatch(/\/etc\/hosts is odd$/);
    expect(await t.ask("/clear")).toMatchObject({ text: "/clear is done." });
    await t.ask("hello");
    expect(t.model.requests.at(-1).raw).not.toContain("is odd");
  });
});

describe("the host's process", () => {
  test("a second host is refused, on this machine and on another", async () => {
    expect(await t.machine.canon(["host"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("already running here"),
    });
    const elsewhere = await createMachine({ ...t.model.env, ...t.agent.env }).canon(["host"]);
    expect(elsewhere).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("already running on") });
    expect((await t.ask("hello")).kind).toBe("turn_complete");
  });

  test("session rules outlast a restart, and end with New session, as does the history", async () => {
    const inRoom = { in: await t.owner.createRoom([t.agent]) };
    const write = (name) => {
      t.model.on(name, call("Write", { file_path: inProject(name), content: "x" }));
      return t.send(`Write ${name}`, inRoom);
    };
    const first = await write("before-restart");
    await t.owner.answer(await t.nextCard(), "allow_session");
    await t.replyTo(first);
    await t.host.stop();
    await t.startHost();
    await t.replyTo(await write("after-restart"));
    expect(existsSync(inProject("after-restart"))).toBe(true);
    expect(t.model.requests.at(-1).raw).toContain("Write before-restart");

    await t.owner.command(inRoom.in, t.agent, "new_session");
    const last = await write("afresh");
    await t.owner.answer(await t.nextCard(), "deny");
    await t.replyTo(last);
    expect(t.model.requests.at(-1).raw).not.toContain("Write before-restart");
  });

  test("a removed agent's host stops", async () => {
    const host = await t.startHost();
    await t.owner.call(api.removeAgent, { params: { handle: t.agent.handle } });
    expect((await host.exited()).exitCode).toBe(1);
  });
});
