import type { Command } from "commander";
import { startHost } from "../../agent/host/start-host.ts";
import { agentCredential } from "../../local/agent-profiles.ts";
import { childEnvironment } from "../../local/child-environment.ts";
import { canonHome } from "../../local/home.ts";
import { createLog } from "../../local/log.ts";
import { type HostFlags, hostSettings, withHostOptions } from "../host-options.ts";
import { signInAdvice } from "../sign-in-advice.ts";
import { untilStopped } from "../until-stopped.ts";

export function define(command: Command): void {
  withHostOptions(command, "worktree").option("--json", "print one line of JSON when ready").action(run);
}

async function run(flags: HostFlags & { json?: boolean }): Promise<void> {
  const settings = hostSettings(flags, flags.cwd ?? ".");
  const credential = await agentCredential();
  const giveUp = new AbortController();
  const stopped = untilStopped().then(() => giveUp.abort(new Error("Stopped before the hub answered.")));
  const machine = { home: canonHome(), env: childEnvironment(), log: createLog("host") };
  const { agent, runtime, lost, close } = await startHost({
    ...settings,
    ...machine,
    credential,
    signal: giveUp.signal,
  });
  const ready = { agent: agent.handle, agentId: agent.id, url: credential.url };
  console.log(flags.json ? JSON.stringify(ready) : `@${agent.handle} is online, in ${settings.cwd}. Ctrl-C stops it.`);
  if (!runtime.signedIn) console.error(signInAdvice(runtime));
  const refusal = await Promise.race([stopped, lost]);
  await close();
  if (refusal) throw refusal;
}
