import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import { expect, test } from "vitest";
import { inProcessMachine } from "../harness/in-process.ts";
import { watch } from "../harness/machine.ts";
import { optionalProgram } from "../harness/programs.ts";
import { writeFiles } from "../harness/project.ts";

const systemdAnalyze = optionalProgram("systemd-analyze");
const KEY = 'made-up "key" with $HOME, `id` and \\';

/** A machine whose service manager only notes what it is asked. */
function setUp() {
  const machine = inProcessMachine({ ANTHROPIC_API_KEY: KEY, UNRELATED: "left out" });
  const note = '#!/bin/sh\necho "$(basename "$0") $*" >> "$HOME/asked"\n[ "$2" != "$FAIL_ON" ]';
  const bin = writeFiles(join(machine.home, "my bin"), { systemctl: note, loginctl: note });
  for (const name of ["systemctl", "loginctl"]) chmodSync(join(bin, name), 0o755);
  const cwd = writeFiles(join(machine.home, "R&D 100% $work"), {});
  const PATH = `${bin}:${machine.env.PATH}`;
  return {
    ...{ machine, cwd, PATH },
    service: (args, env) => machine.canon(["service", ...args], { cwd, env: { PATH, ...env } }),
    unit: (name) => join(machine.home, `.config/systemd/user/canon-${name}.service`),
    asked: () => readFileSync(join(machine.home, "asked"), "utf8").trim().split("\n"),
  };
}

test("a unit keeps flags, PATH and directory, its secrets are private, and uninstall removes it", async () => {
  const { machine, service, unit, asked, cwd, PATH } = setUp();
  const flags = ["--manager", "systemd", "--instance", "web"];
  const database = "postgres://canon:hunter2@127.0.0.1/canon";
  const installed = await service([
    "install",
    "up",
    ...flags,
    "--cwd",
    cwd,
    `--database-url=${database}`,
    "--port",
    "7500",
  ]);
  expect(installed.exitCode).toBe(0);
  const definition = readFileSync(unit("up-web"), "utf8");
  expect(definition).toContain(` up --cwd "${machine.home}/R&D 100%% $$work" --port 7500\n`);
  expect(definition).toContain(`\nWorkingDirectory=${machine.home}/R&D 100%% $work\nEnvironment="PATH=${PATH}"\n`);
  expect(definition + installed.stdout).not.toMatch(/hunter2|made-up/);
  expect(asked()).toEqual([
    `loginctl enable-linger ${userInfo().username}`,
    "systemctl --user daemon-reload",
    "systemctl --user enable canon-up-web.service",
    "systemctl --user restart canon-up-web.service",
  ]);

  const failed = await service(["install", "up", ...flags], { ANTHROPIC_API_KEY: "", FAIL_ON: "enable" });
  expect(failed).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/left to run:\n.* enable .*\n.* restart /),
  });
  const variables = join(machine.canonHome, "services/up-web.env");
  expect(statSync(variables).mode & 0o777).toBe(0o600);
  const print = '. "$0"; printf "%s|%s|%s" "$ANTHROPIC_API_KEY" "$CANON_DATABASE_URL" "$UNRELATED"';
  const read = await machine.spawn("/bin/sh", ["-c", print, variables], {
    env: { ANTHROPIC_API_KEY: "", UNRELATED: "" },
  });
  expect(read.stdout).toBe(`${KEY}|${database}|`);

  expect((await service(["uninstall", "up", ...flags])).exitCode).toBe(0);
  expect(asked().at(-1)).toBe("systemctl --user disable --now canon-up-web.service");
  expect([unit("up-web"), variables].map(existsSync)).toEqual([false, true]);
});

test("a flag that the program would refuse is refused now, and nothing is written", async () => {
  const { service, unit } = setUp();
  for (const wrong of [
    ["--prot", "1"],
    ["--port", "many"],
    ["token", "olivia"],
  ]) {
    expect((await service(["install", "hub", "--manager", "systemd", ...wrong])).exitCode).toBe(2);
  }
  expect(existsSync(unit("hub"))).toBe(false);
});

test("a service that would log a sign-in link is refused", async () => {
  const { service, unit } = setUp();
  const refused = await service(["install", "up", "--manager", "systemd", "--no-start", "--json"]);
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("sign-in link") });
  expect(existsSync(unit("up"))).toBe(false);
});

test.skipIf(!systemdAnalyze)("systemd accepts each printed unit", async () => {
  const { machine, service, cwd } = setUp();
  const printed = [["up"], ["hub"], ["host", "--cwd", cwd], ["worker", "--daily-limit", "$5"]].map(async (args) => {
    const path = join(machine.home, `canon-${args[0]}.service`);
    writeFileSync(path, (await service(["install", ...args, "--print"])).stdout);
    return path;
  });
  const units = await Promise.all(printed);
  const verdict = await machine.spawn(systemdAnalyze, ["--user", "verify", ...units], {
    env: { XDG_RUNTIME_DIR: machine.env.TMPDIR },
  });
  expect(verdict.exitCode, verdict.stderr).toBe(0);
  expect(verdict.stderr).not.toContain("canon-");
  expect([machine.canonHome, join(machine.home, "asked")].map(existsSync)).toEqual([false, false]);
});

test("the command in a launchd plist starts the program, with its private variables, and rotates its log", async () => {
  const { machine, service, cwd } = setUp();
  const database = join(cwd, "hub.db");
  const flags = ["--manager", "launchd", "--no-start", "--port", "0", "--json", "--database-url", database];
  expect((await service(["install", "hub", ...flags])).stdout).toContain("sudo launchctl bootstrap system");
  const plist = readFileSync(join(machine.canonHome, `services/canon.${userInfo().username}.hub.plist`), "utf8");
  const { dict } = new XMLParser({ parseTagValue: false }).parse(plist, true).plist;
  expect(dict.string).toContain(cwd);
  const [program, ...args] = dict.array.string;
  const env = Object.fromEntries(dict.dict.key.map((name, index) => [name, dict.dict.string[index]]));
  const variables = join(machine.canonHome, "services/hub.env");
  const saved = readFileSync(variables, "utf8").match(/^CANON_DATABASE_URL=.*/m);
  writeFileSync(variables, `\uFEFF${saved}\r\n# Edited\r\n`);
  const log = dict.string.at(-1);
  writeFileSync(log, Buffer.alloc(6 * 2 ** 20));
  const hub = watch(machine.spawn(program, args, { cwd, env }));
  expect(JSON.parse(await hub.firstLine())).toHaveProperty("url");
  expect(existsSync(database)).toBe(true);
  expect([log, `${log}.1`].map((path) => statSync(path).size)).toEqual([0, 6 * 2 ** 20]);
});
