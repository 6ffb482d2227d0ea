import { Command } from "commander";
import { pino } from "pino";
import { startHost } from "../../src/agent/host/start-host.ts";
import { hostSettings, withHostOptions } from "../../src/cli/host-options.ts";
import { childEnvironment } from "../../src/local/child-environment.ts";
import { privateDirectory } from "../../src/local/home.ts";
import { inMemoryRuntime } from "../../src/runtime/in-memory.fixture.ts";
import { cleanUp } from "./clean-up.ts";

const runtimes = new WeakMap();

/** A machine's in-memory runtime, which keeps its conversations when a host or a worker there starts again. */
export function runtimeOn(machine, model) {
  if (!runtimes.has(machine)) runtimes.set(machine, inMemoryRuntime(model.script, childEnvironment(machine.env)));
  return runtimes.get(machine);
}

/** What `canon host` starts with these arguments, in this process and on the in-memory runtime. */
export async function hostInProcess(machine, model, args, options = {}) {
  const { env } = machine;
  const flags = withHostOptions(new Command().exitOverride(), "worktree").parse(args, { from: "user" }).opts();
  let output = "";
  const host = await startHost({
    ...hostSettings(flags, flags.cwd, env),
    credential: { url: env.CANON_HUB_URL, token: env.CANON_API_KEY, environmentId: env.CANON_ENVIRONMENT_ID },
    home: privateDirectory(machine.canonHome),
    env: childEnvironment(env),
    runtime: runtimeOn(machine, model),
    log: pino({ level: "info" }, { write: (line) => (output += line) }),
    ...options,
  });
  let closing;
  const stop = () => (closing ??= host.close());
  cleanUp(stop);
  return { ...host, stop, output: () => output };
}
