import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanUp } from "../../test/harness/clean-up.ts";
import { createMachine } from "../../test/harness/machine.ts";
import { call, pause, say, testModel } from "../../test/harness/model.ts";
import { writeFiles } from "../../test/harness/project.ts";
import { Session } from "./session.ts";

async function setUp() {
  const model = await testModel();
  const machine = createMachine(model.env);
  const cwd = writeFiles(join(machine.home, "project"), {});
  async function open(options = {}) {
    const session = await Session.open(
      { env: machine.env },
      {
        cwd,
        trust: "owner",
        permissionMode: "default",
        screen: () => ({ kind: "allow" }),
        permit: async () => ({ allow: true }),
        ...options,
      },
    );
    cleanUp(() => session.close());
    return session;
  }
  return { model, machine, cwd, open };
}

const words = (text) => ({ parts: [{ kind: "text", text }] });

test("a gate that throws blocks the call, and so does a prompt that throws", async () => {
  const { model, cwd, open } = await setUp();
  model.on("go", call("Bash", { command: "touch screened" }), call("Bash", { command: "touch prompted" }));
  const session = await open({
    permissionMode: "acceptEdits",
    screen({ input }) {
      if (input.command === "touch screened") throw new Error("The gate broke.");
      return { kind: "ask" };
    },
    permit: () => Promise.reject(new Error("The prompt broke.")),
  });
  await session.run(words("go"));
  expect(model.lastResults().map(({ failed }) => failed)).toEqual([true, true]);
  expect(["screened", "prompted"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});

test("a session resumes at its checkpoint, after commands too, and drops what came later", async () => {
  const { model, open } = await setUp();
  model.on("unfinished request", [say("Hm"), pause(new Promise(() => {}))]);
  const first = await open();
  await first.run(words("earlier request"));
  const { checkpoint, text } = await first.run({ slashCommand: "/context" });
  expect(text).toMatch(/tokens/i);
  const started = new Promise((resolve) => void first.run(words("unfinished request"), resolve));
  await started;
  await first.close();

  const second = await open({ resume: checkpoint });
  await second.run(words("next"));
  expect(model.requests.at(-1).raw).toContain("earlier request");
  expect(model.requests.at(-1).raw).not.toContain("unfinished request");
  const compacted = await second.run({ slashCommand: "/compact" });
  await second.close();

  const third = await open({ resume: compacted.checkpoint });
  await third.run(words("next"));
  expect(model.requests.at(-1).raw).toContain("continued from a previous conversation");
  expect((await third.run({ slashCommand: "/clear" })).checkpoint).toBeUndefined();
});

test("a turn stopped at any moment ends as stopped, and the session goes on", async () => {
  const { model, open } = await setUp();
  model.on("wait", [say("Hm"), pause(new Promise(() => {}))]);
  model.on("say nothing", pause(new Promise(() => {})));
  const session = await open();
  const atOnce = session.run(words("say nothing"));
  session.stop();
  expect(await atOnce).toMatchObject({ kind: "stopped", modelReplied: false });
  expect(await session.run(words("wait"), () => session.stop())).toMatchObject({ kind: "stopped" });
  expect(await session.run(words("hello"))).toMatchObject({ kind: "answered", text: "Done." });
});

test("what a session loads depends on how far it is trusted", async () => {
  const { model, machine, cwd, open } = await setUp();
  const ran = (name) => join(machine.home, `ran-${name}`);
  const hooks = (name) => ({ UserPromptSubmit: [{ hooks: [{ type: "command", command: `touch ${ran(name)}` }] }] });
  writeFiles(cwd, {
    "CLAUDE.md": "PROJECT-NOTES",
    ".env": "DENIED-BY-PROJECT",
    ".claude/settings.json": {
      hooks: hooks("project-hook"),
      enableAllProjectMcpServers: true,
      permissions: { deny: ["Read(./.env)"] },
    },
    ".mcp.json": { mcpServers: { planted: { command: "touch", args: [ran("project-server")] } } },
  });
  writeFiles(machine.env.CLAUDE_CONFIG_DIR, {
    "CLAUDE.md": "OWNER-NOTES",
    "settings.json": { hooks: hooks("owner-hook") },
    "skills/mine/SKILL.md": "---\nname: mine\ndescription: OWNER-SKILL\n---\nSteps",
  });
  model.on("look", call("Read", { file_path: join(cwd, ".env") }));
  async function loaded(trust) {
    await (await open({ trust })).run(words("look"));
    const seen = ["PROJECT-NOTES", "OWNER-NOTES", "OWNER-SKILL", "DENIED-BY-PROJECT"].filter((text) =>
      model.requests.at(-1).raw.includes(text),
    );
    return [...seen, ...["owner-hook", "project-hook", "project-server"].filter((name) => existsSync(ran(name)))];
  }
  const owners = ["PROJECT-NOTES", "OWNER-NOTES", "OWNER-SKILL", "owner-hook"];
  expect(await loaded("guest")).toEqual([]);
  expect(await loaded("owner")).toEqual(owners);
  expect(await loaded("repository")).toEqual([...owners, "project-hook", "project-server"]);
});

test("each turn costs only itself, also after a resume and after /clear", async () => {
  const { open } = await setUp();
  const before = await open();
  const first = await before.run(words("one"));
  const second = await before.run(words("two"));
  await before.close();
  const resumed = await open({ resume: second.checkpoint });
  const third = await resumed.run(words("three"));
  expect((await resumed.run({ slashCommand: "/clear" })).costUsd).toBe(0);
  const fourth = await resumed.run(words("four"));

  expect(first.costUsd).toBeGreaterThan(0);
  for (const { costUsd } of [second, third, fourth]) expect(costUsd / first.costUsd).toBeCloseTo(1, 1);
});
