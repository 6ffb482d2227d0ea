import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { beforeAll, describe, expect, test } from "vitest";
import { cleanUp } from "../../../test/harness/clean-up.ts";
import { deferred } from "../../../test/harness/hub.ts";
import { createMachine } from "../../../test/harness/machine.ts";
import { call, testModel } from "../../../test/harness/model.ts";
import { writeFiles } from "../../../test/harness/project.ts";
import { dropConnection, say, stopFor } from "../../sim/model/script.ts";
import { allowing, conformanceSuite, words } from "../conformance.fixture.ts";
import { findClaude } from "./runtime.ts";
import { ClaudeSession } from "./session.ts";
import { uses } from "./tool-uses.ts";

describe("conformance", () => {
  const log = pino({ level: "silent" });
  conformanceSuite({ find: (_, env) => findClaude({ cwd: env.HOME, env, trust: "owner", log }), uses });
});

async function setUp(env = {}) {
  const model = await testModel();
  const machine = createMachine({ ...model.env, ...env });
  const cwd = writeFiles(join(machine.home, "project"), {});
  async function open(options = {}) {
    const all = { cwd, trust: "owner", permissionMode: "default", ...options };
    const session = await ClaudeSession.open({ env: machine.env }, all);
    cleanUp(() => session.close());
    return session;
  }
  return { model, machine, cwd, open };
}

test("a long command that fails is told with its whole output", async () => {
  const { model, cwd, open } = await setUp();
  model.on("test", uses.command("seq 40000; until [ -e seen ]; do sleep 0.1; done; echo Expected 1; exit 1", "Test"));
  let whole;
  const onEvent = ({ kind, result }) => {
    if (kind === "tool-output") writeFileSync(join(cwd, "seen"), "");
    if (kind === "tool-ended") whole = result;
  };
  const session = await open({ jobs: { supervisor: allowing, onChange() {}, onReport() {} } });
  await session.run(words("test"), { ...allowing, onEvent });
  expect(whole).toMatchObject({ exitCode: 1, truncated: false });
  const counted = Array.from({ length: 40_000 }, (_, index) => index + 1).join("\n");
  expect(whole.output).toBe(`${counted}\nExpected 1\n`);
});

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

describe("how a turn ends", () => {
  let t;
  let session;
  beforeAll(async () => {
    t = await setUp();
    session = await t.open({ patienceMs: 600_000 });
  });
  /** Runs a turn against these replies, the last of which repeats. */
  function runAgainst(replies, supervisor = allowing) {
    const left = [...replies];
    t.model.always(() => (left.length > 1 ? left.shift() : left[0]));
    return session.run(words("go"), supervisor);
  }
  const refused = (message) => ({ status: 400, type: "invalid_request_error", message });

  test.each([
    [
      "the output limit",
      [[say("Back up first, "), stopFor("max_tokens")], say("then drop.")],
      "Back up first, then drop.",
    ],
    ["a tool call and silence", [[say("The answer."), uses.command("true", "Nothing")], []], "The answer."],
    ["a tool call and more words", [[say("Looking."), uses.command("true", "Nothing")], say("Found.")], "Found."],
  ])("an answer with %s in it is whole", async (_, replies, text) => {
    expect(await runAgainst(replies)).toMatchObject({ kind: "answered", text });
  });

  test("overloads are waited out past the runtime's own three tries, and each wait is announced", async () => {
    const overloaded = { status: 529, type: "overloaded_error", message: "Overloaded" };
    const events = [];
    const watching = { ...allowing, onEvent: (event) => events.push(event.cause ?? event.kind) };
    expect(await runAgainst([overloaded, overloaded, overloaded, say("Back.")], watching)).toMatchObject({
      text: "Back.",
    });
    expect(events.slice(0, 4)).toEqual(["overloaded", "overloaded", "overloaded", "wait-ended"]);
  });

  test("connections that are lost, before a reply or in the middle of one, are waited out", async () => {
    const events = [];
    const watching = { ...allowing, onEvent: (event) => events.push(event.cause ?? event.kind) };
    const replies = [dropConnection(), [say("Half a ", 20), dropConnection()], say("whole.")];
    expect(await runAgainst(replies, watching)).toMatchObject({ kind: "answered", text: "Half a whole." });
    expect(events.slice(0, 2)).toEqual(["unreachable", "wait-ended"]);
  });

  test("replies that keep breaking off are waited out past the runtime's own limit, and Stop works meanwhile", async () => {
    const broken = [say("on ", 20), dropConnection()];
    const outcome = await runAgainst([...Array(5).fill(broken), say("end.")]);
    expect(outcome).toMatchObject({ kind: "answered", text: "on on on on on end." });
    const waiting = deferred();
    const stopped = runAgainst([broken], {
      ...allowing,
      onEvent: ({ kind }) => kind === "waiting" && waiting.resolve(),
    });
    await waiting.promise;
    session.stop();
    expect([(await stopped).kind, session.alive]).toEqual(["stopped", true]);
  });

  test("retry-after is honoured, and Stop works meanwhile", async () => {
    const limited = { status: 429, type: "rate_limit_error", message: "Slow down", headers: { "retry-after": "300" } };
    const [waiting, began] = [deferred(), Date.now()];
    const outcome = runAgainst([limited], { ...allowing, onEvent: waiting.resolve });
    expect((await waiting.promise).until.getTime()).toBeGreaterThanOrEqual(began + 300_000);
    session.stop();
    expect((await outcome).kind).toBe("stopped");
  });

  test.each([
    ["billing", refused("Your credit balance is too low to access the Anthropic API.")],
    [
      "spending-cap",
      refused("You have reached your specified API usage limits. You will regain access on 2030-01-01."),
    ],
    ["rejected-credentials", { status: 401, type: "authentication_error", message: "invalid x-api-key" }],
    ["refusal", [stopFor("refusal")]],
  ])("%s is not waited out", async (cause, reply) => {
    expect(await runAgainst([reply])).toMatchObject({ kind: "failed", cause });
  });
});

test("a plan's limit ends the turn with its reset time, and the meter shows it", async () => {
  const { model, open } = await setUp({ ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "made-up" });
  const resetsAt = new Date((Math.floor(Date.now() / 1000) + 7_200) * 1000);
  const unified = { status: "rejected", reset: `${resetsAt / 1000}`, "representative-claim": "five_hour" };
  const headers = Object.fromEntries(
    Object.entries(unified).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
  );
  model.on("go", { status: 429, type: "rate_limit_error", message: "Limit", headers });
  const session = await open({ patienceMs: 600_000 });
  expect(await session.run(words("go"), allowing)).toMatchObject({ cause: "usage-limit", resetsAt });
  expect(session.observed.planUsage).toEqual({ window: "five_hour", used: 1, resetsAt: resetsAt.toISOString() });
});

test("a transcript with a torn line is refused, not resumed with its start missing", async () => {
  const { machine, open } = await setUp();
  const session = await open();
  await session.run(words("the first request"), allowing);
  const { checkpoint } = await session.run(words("the second request"), allowing);
  await session.close();
  const projects = join(machine.env.CLAUDE_CONFIG_DIR, "projects");
  const file = join(projects, readdirSync(projects)[0], `${checkpoint.sessionId}.jsonl`);
  writeFileSync(file, readFileSync(file, "utf8").replace(/("text":"Done)\..*\n/, "$1"));
  await expect(open({ resume: checkpoint })).rejects.toThrow(/damaged/);
});
