import { existsSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { describe, expect, test } from "vitest";
import { cleanUp } from "../../../test/harness/clean-up.ts";
import { createMachine } from "../../../test/harness/machine.ts";
import { call, testModel } from "../../../test/harness/model.ts";
import { writeFiles } from "../../../test/harness/project.ts";
import { allowing, conformanceSuite, words } from "../conformance.fixture.ts";
import { findClaude } from "./runtime.ts";
import { ClaudeSession } from "./session.ts";
import { uses } from "./tool-uses.ts";

describe("conformance", () => {
  const log = pino({ level: "silent" });
  conformanceSuite({ find: (_, env) => findClaude({ cwd: env.HOME, env, trust: "owner", log }), uses });
});

async function setUp() {
  const model = await testModel();
  const machine = createMachine(model.env);
  const cwd = writeFiles(join(machine.home, "project"), {});
  async function open(options = {}) {
    const all = { cwd, trust: "owner", permissionMode: "default", ...options };
    const session = await ClaudeSession.open({ env: machine.env }, all);
    cleanUp(() => session.close());
    return session;
  }
  return { model, machine, cwd, open };
}

test("a checkpoint that follows a command resumes, a compacted one too", async () => {
  const { model, open } = await setUp();
  const first = await open();
  await first.run(words("earlier request"), allowing);
  const { checkpoint, text } = await first.run({ slashCommand: "/context" }, allowing);
  expect(text).toMatch(/tokens/i);
  await first.close();

  const second = await open({ resume: checkpoint });
  await second.run(words("next"), allowing);
  expect(model.requests.at(-1).raw).toContain("earlier request");
  const compacted = await second.run({ slashCommand: "/compact" }, allowing);
  await second.close();

  await (await open({ resume: compacted.checkpoint })).run(words("next"), allowing);
  expect(model.requests.at(-1).raw).toContain("continued from a previous conversation");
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
    await (await open({ trust })).run(words("look"), allowing);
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
