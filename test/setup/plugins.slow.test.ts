import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bundledClaude } from "../harness/claude.ts";
import { canonScript, checkout, createMachine } from "../harness/machine.ts";
import { writeFiles } from "../harness/project.ts";

test("Claude Code validates the plugins, installs both from the marketplace, and connects their servers", async () => {
  const machine = createMachine({ CANON_BIN: canonScript, CANARY_BIN: join(checkout, "bin/canary.js") });
  const trusted = { projects: { [machine.home]: { hasTrustDialogAccepted: true } } };
  writeFiles(machine.env.CLAUDE_CONFIG_DIR, { ".claude.json": JSON.stringify(trusted) });
  async function claude(...args) {
    const { exitCode, all } = await machine.spawn(bundledClaude, args, { input: "", all: true });
    expect(exitCode, all).toBe(0);
    return all;
  }

  for (const folder of [".", "plugin/canon", "plugin/canary"]) {
    expect(await claude("plugin", "validate", join(checkout, folder))).toMatch(/Validation passed$/);
  }
  await claude("plugin", "marketplace", "add", checkout);
  await claude("plugin", "install", "canon@canon");
  await claude("plugin", "install", "canary@canon");
  const servers = await claude("mcp", "list");
  // No agent is registered, so the channel can be connected only because it stays offline without its flag.
  for (const name of ["canon:seal", "canary:canary", "canon:canon-channel"]) {
    expect(servers).toMatch(new RegExp(`^plugin:${name}: .* Connected$`, "m"));
  }
});

test("the launcher prefers CANON_BIN to the PATH, and says how to install when it finds nothing", async () => {
  const machine = createMachine();
  const launch = (env) => machine.spawn("/bin/sh", [join(checkout, "plugin/canon/scripts/launch.sh"), "a b"], { env });
  const bin = writeFiles(join(machine.home, "my bin"), {
    canon: '#!/bin/sh\necho "path $1"',
    other: '#!/bin/sh\necho "named $1"',
  });
  await machine.spawn("chmod", ["-R", "+x", bin]);
  const PATH = `${bin}:/usr/bin:/bin`;
  expect((await launch({ PATH, CANON_BIN: join(bin, "other") })).stdout).toBe("named a b");
  expect((await launch({ PATH, CANON_BIN: join(bin, "gone") })).stdout).toBe("path a b");
  if (["/opt/homebrew", "/usr/local", "/usr"].some((prefix) => existsSync(`${prefix}/bin/canon`))) return;
  expect(await launch({ PATH: "/usr/bin:/bin" })).toMatchObject({
    exitCode: 127,
    stdout: "",
    stderr: expect.stringContaining("npm link"),
  });
});
