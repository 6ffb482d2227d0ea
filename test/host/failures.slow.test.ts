import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { testAgent } from "../harness/agent.ts";
import { call } from "../harness/model.ts";
import { writeFiles } from "../harness/project.ts";
import { scratchDirectory } from "../harness/scratch.ts";

describe("a failure of the API", () => {
  let t;
  beforeAll(async () => {
    t = await testAgent();
  });

  test.each([
    [
      "a rejected key",
      { status: 401, type: "authentication_error", message: "invalid x-api-key" },
      /rejected.*ANTHROPIC_API_KEY.*auth login/s,
    ],
    [
      "a rate limit",
      { status: 429, type: "rate_limit_error", message: "Slow down", headers: { "retry-after": "50" } },
      /rate limit.*Wait/,
    ],
    ["an overloaded API", { status: 529, type: "overloaded_error", message: "Overloaded" }, /overloaded.*Wait/],
    [
      "an over-long prompt",
      { status: 400, type: "invalid_request_error", message: "prompt is too long: 250000 tokens > 200000 maximum" },
      /too long.*\/compact/,
    ],
  ])("%s is a notice that says what to do, and is not sent again", async (name, failure, advice) => {
    t.model.on(name, failure);
    expect(await t.ask(`Provoke ${name}`)).toMatchObject({ kind: "notice", text: expect.stringMatching(advice) });
    expect(await t.ask("hello")).toMatchObject({ kind: "turn_complete", text: "Done." });
    expect(t.model.requests.at(-1).raw).not.toContain("Provoke");
  });
});

test("with no credentials the host starts, and both the terminal and the room are told how to sign in", async () => {
  const t = await testAgent({ env: { ANTHROPIC_API_KEY: undefined } });
  expect(await t.ask("hello")).toMatchObject({
    kind: "notice",
    text: expect.stringMatching(/not signed in.*auth login/s),
  });
  expect(t.host.output()).toMatch(/auth login.*ANTHROPIC_API_KEY/s);
  const teammate = await t.hub.person("theo");
  const shared = await t.ask("hello", { as: teammate, in: await t.owner.createRoom([t.agent, teammate]) });
  expect(shared.text).toMatch(/not signed in[^/]*$/);
});

test("an old claude on PATH is passed over for the bundled one, and a card that expires allows nothing", async () => {
  const bin = writeFiles(scratchDirectory(), { claude: "#!/bin/sh\necho '2.1.278 (Claude Code)'\n" });
  chmodSync(join(bin, "claude"), 0o755);
  const t = await testAgent({ flags: ["--card-timeout", "0.2s"], env: { PATH: `${bin}:/usr/bin:/bin` } });
  t.model.on("risky", call("Bash", { command: "touch ran" }));
  await t.ask("risky");
  expect(t.events.of("card.updated").at(-1).state).toBe("expired");
  expect(existsSync(join(t.project, "ran"))).toBe(false);
  expect(t.host.output()).toMatch(/Using the bundled Claude Code.*2\.1\.278/);
});
