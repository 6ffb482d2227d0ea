// Keeps the quick tier quick: a test that reaches for the build or the real runtime fails, and is told why.
import { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, inject, vi } from "vitest";
import { tooSlow } from "./programs.ts";

const SLOW_PROGRAMS = {
  "the built `canon` command": join(import.meta.dirname, "../../bin/"),
  "the real runtime": "/@anthropic-ai/claude-agent-sdk-",
};

/** Kept apart from the throw, which the code under test may catch. It outlives this module, as the mock does. */
globalThis.quickTier ??= { refusals: [], spawn: ChildProcess.prototype.spawn };

function refuse(need) {
  const refusal = tooSlow(need);
  globalThis.quickTier.refusals.push(refusal);
  throw refusal;
}

function failIfRefused() {
  const [first] = globalThis.quickTier.refusals.splice(0);
  if (first) throw first;
}

vi.mock("../../src/local/package.ts", async (original) => ({
  ...(await original()),
  distPath(...segments) {
    const path = join(inject("threads"), ...segments);
    return existsSync(path) ? path : refuse(`the built ${join("dist", ...segments)}`);
  },
}));

ChildProcess.prototype.spawn = function (options) {
  for (const [need, path] of Object.entries(SLOW_PROGRAMS)) {
    if (options.args.slice(0, 3).some((word) => word.includes(path))) refuse(need);
  }
  return globalThis.quickTier.spawn.call(this, options);
};

afterEach(failIfRefused);
afterAll(failIfRefused);
