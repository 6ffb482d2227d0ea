import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { stopFor } from "../../src/sim/model/script.ts";
import { testAgent } from "../harness/agent.ts";
import { call } from "../harness/model.ts";
import { writeFiles } from "../harness/project.ts";
import { scratchDirectory } from "../harness/scratch.ts";

describe("a failure of the API", () => {
  let t;
  beforeAll(async () => {
    t = await testAgent({ flags: ["--patience", "0.1s"] });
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
  ])("%s is a notice that says what to do, and has Retry", async (name, failure, advice) => {
    t.model.on(name, failure);
    expect(await t.ask(`Provoke ${name}`)).toMatchObject({
      kind: "notice",
      text: expect.stringMatching(advice),
      failure: {},
    });
    expect(await t.ask("hello")).toMatchObject({ kind: "turn_complete", text: "Done." });
    const told = new RegExp(`<unfinished_turn>.*Provoke ${name}`, "s").test(t.model.requests.at(-1).prompt);
    expect(told).toBe(failure.status !== 400);
  });

  test("a safety refusal has its own advice, and the request leaves the session", async () => {
    t.model.on("forbidden", stopFor("refusal"));
    t.model.on("safety classifier", stopFor("refusal"));
    expect((await t.ask("something forbidden")).text).toMatch(/safeguards refused.*Word it differently/);
    await t.ask("hello");
    expect(t.model.requests.at(-1).raw).not.toContain("something forbidden");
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
