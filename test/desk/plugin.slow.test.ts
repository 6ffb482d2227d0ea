import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { bundledClaude } from "../harness/claude.ts";
import { checkout } from "../harness/machine.ts";
import { call, testModel } from "../harness/model.ts";
import { deskMachine } from "./trader.ts";

const plugin = join(checkout, "plugin/canary");
const CANARY_BIN = join(checkout, "bin/canary.js");

test("in Claude Code the plugin's server answers, and its hook stops a write that Bash was allowed", async () => {
  const model = await testModel();
  const { spawn, canonHome } = deskMachine({ ...model.env, CANARY_BIN });
  const calendar = "mcp__plugin_canary_canary__canary_calendar";
  model.on(
    "desk",
    call("Bash", { command: `${CANARY_BIN} policy set features.proposals off` }),
    call(calendar, { date: "2026-11-27" }),
  );
  const run = await spawn(bundledClaude, ["-p", "desk", "--plugin-dir", plugin, "--allowedTools", `Bash,${calendar}`], {
    input: "",
  });
  expect(run.exitCode, run.stderr).toBe(0);
  expect(["Only the owner changes the desk", "early_close", "canary:desk"].map(model.saw)).toEqual([true, true, true]);
  expect(existsSync(join(canonHome, "desk/config.json"))).toBe(false);
  expect((await spawn(bundledClaude, ["plugin", "validate", plugin])).exitCode).toBe(0);
});

const OWNERS_CALLS = [
  "cd /tmp && 'canary' --demo config --json \\\n s\\et account U1",
  "cd /tmp\nca\\n'a'\\\nry stop",
  "node bin/canon.js desk reconcile J1 filled",
  '"$CANARY_BIN" earnings unset AAPL',
  "$(which canary) reporting import flex.xml",
  "verb=policy; canary $verb set features.proposals off",
  "sqlite3 ~/.canon/desk/desk.db",
  { file_path: "seal/../desk/config.json" },
];

/** Runs the hook's command as Claude Code does. Only status 2 stops a call. */
function hookOn({ spawn, canonHome }, env = {}, cwd = canonHome) {
  const [{ command }] = JSON.parse(readFileSync(join(plugin, "hooks/hooks.json"), "utf8")).hooks.PreToolUse[0].hooks;
  return async (input) => {
    const tool_input = typeof input === "string" ? { command: input } : input;
    const options = { input: JSON.stringify({ cwd, tool_input }), env: { CLAUDE_PLUGIN_ROOT: plugin, ...env } };
    return (await spawn("/bin/sh", ["-c", command], options)).exitCode;
  };
}

test("with no Node the hook refuses whatever names the desk, and nothing else", async () => {
  const machine = deskMachine();
  const env = { PATH: machine.home, CANARY_SOCKET: "/run/broker.sock" };
  const refused = [...OWNERS_CALLS, "nc -U /run/broker.sock"];
  expect(await Promise.all(refused.map(hookOn(machine, env)))).toEqual(refused.map(() => 2));
  expect(await hookOn(machine, env, join(machine.canonHome, "desk"))({ file_path: "config.json" })).toBe(2);
  const inProject = hookOn(machine, env, "/home/me/canary");
  expect(await Promise.all(["git status", { file_path: "desktop.txt" }].map(inProject))).toEqual([0, 0]);
});

test("the hook refuses the owner's writes and files, however they are spelled, and lets reads through", async () => {
  const verdict = hookOn(deskMachine());
  const refused = [...OWNERS_CALLS, null];
  const allowed = [
    "canary policy --json | grep set",
    "canary technical $SYMBOL; grep canary setup.md",
    { file_path: "desktop.txt" },
  ];
  expect(await Promise.all([...refused, ...allowed].map(verdict))).toEqual([
    ...refused.map(() => 2),
    ...allowed.map(() => 0),
  ]);
});

test("the launcher tries CANARY_BIN, then PATH, and with no program says how to install", async () => {
  const { spawn, home } = deskMachine();
  const launch = (env) =>
    spawn("/bin/sh", [join(plugin, "scripts/launch.sh"), "version"], {
      env: { PATH: `${home}/on path:/usr/bin:/bin`, ...env },
    });
  const install = (place) => {
    const path = join(home, place, "canary");
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `#!/bin/sh\necho "${place} $1"`, { mode: 0o755 });
    return path;
  };
  const isInstalledHere = ["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"].some((folder) =>
    existsSync(join(folder, "canary")),
  );
  if (!isInstalledHere)
    expect(await launch()).toMatchObject({ exitCode: 127, stderr: expect.stringContaining("npm install") });
  install("on path");
  install(".local/bin");
  expect((await launch({ CANARY_BIN: install("my build") })).stdout).toBe("my build version");
  expect((await launch({ CANARY_BIN: join(home, "gone") })).stdout).toBe("on path version");
});
