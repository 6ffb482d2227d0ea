import { userInfo } from "node:os";
import { join } from "node:path";
import type { HostSettings } from "../agent/host/options.ts";
import { startHost } from "../agent/host/start-host.ts";
import type { HubOptions } from "../hub/hub.ts";
import { ensureOwnerAndAgent, type OwnerAndAgent } from "../hub/owner-and-agent.ts";
import { type RunningHub, startHub } from "../hub/start-hub.ts";
import { createLog } from "../local/log.ts";
import { takeProcessLock } from "../local/process-lock.ts";
import { handleFrom } from "../protocol/values.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Teardown } from "./teardown.ts";

export interface UpOptions {
  hub: Omit<HubOptions, "log">;
  host: HostSettings;
  /** The runtime's environment. */
  env: Record<string, string>;
  owner?: string;
}

export interface Up extends Omit<OwnerAndAgent, "key"> {
  server: RunningHub;
  runtime: Runtime;
  cwd: string;
  /** Resolves with the cause if the agent is removed, or taken over by another host. */
  lost: Promise<Error>;
  close(): Promise<void>;
}

/** A hub, an owner, their agent and its host, in this process. */
export function startUp(options: UpOptions): Promise<Up> {
  return Teardown.around(async (teardown) => {
    const { home } = options.hub;
    const server = teardown.keep(await startHub({ ...options.hub, log: createLog("hub") }));
    const refusal = (pid: number): string =>
      `canon up is already running here, as process ${pid}. Stop that one first.`;
    teardown.add(await takeProcessLock(join(home, "up-process.json"), refusal));
    const newOwner = handleFrom(process.env.USER ?? userInfo().username, "owner").replace(/^(root|claude)$/, "owner");
    const { key, ...accounts } = await ensureOwnerAndAgent(server.hub, { owner: options.owner, newOwner });
    const credential = { url: server.url, token: key, environmentId: server.hub.environmentId };
    const machine = { home, env: options.env, log: createLog("host") };
    const { runtime, lost } = teardown.keep(await startHost({ ...options.host, ...machine, credential }));
    return { ...accounts, server, runtime, lost, cwd: options.host.cwd, close: teardown.close };
  });
}
