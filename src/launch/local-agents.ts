import { existsSync } from "node:fs";
import { execa } from "execa";
import { type Launch, readLaunches } from "../local/agent-launches.ts";
import { readProfiles } from "../local/agent-profiles.ts";
import { UsageError } from "../local/usage-error.ts";

export interface LocalAgent {
  /** Its profile, or its handle if it has none. */
  name: string;
  handle: string;
  hub: string;
  state: "running" | "stopped" | "never started";
  mode: Launch["mode"] | null;
  pid: number | null;
  /** A channel lives inside someone's own Claude Code session, so nothing can start it again. */
  revivable: boolean;
  launch: Pick<Launch, "command" | "cwd" | "env" | "secrets" | "startedAt"> | null;
}

/** Every agent that is registered on this machine or has run here. */
export async function localAgents(home: string): Promise<LocalAgent[]> {
  const launches = await readLaunches(home);
  const launched = launches.map(
    ({ profile, handle, hub, mode, pid, command, cwd, env, secrets, startedAt }): LocalAgent => ({
      name: profile ?? handle,
      handle,
      hub,
      state: pid ? "running" : "stopped",
      mode,
      pid: pid ?? null,
      revivable: mode === "host",
      launch: { command, cwd, env, secrets, startedAt },
    }),
  );
  const unused = [...(await readProfiles())]
    .filter(([, { agentId }]) => !launches.some((launch) => launch.agentId === agentId))
    .map(([name, { handle, endpoints }]): LocalAgent => {
      return {
        name,
        handle,
        hub: endpoints.hub,
        state: "never started",
        mode: null,
        pid: null,
        revivable: false,
        launch: null,
      };
    });
  return [...launched, ...unused].sort((a, b) => a.name.localeCompare(b.name));
}

/** Runs an agent's last launch command again, in this terminal, until it ends or `stopped` resolves. Gives its exit status. */
export async function revive(home: string, name: string, stopped: Promise<void>): Promise<number> {
  const { command, cwd, env, secrets } = launchOf(await localAgents(home), name);
  const [program = "", ...args] = command;
  const gone = [cwd, ...command.slice(0, 2)].find((path) => !existsSync(path));
  if (gone) throw new Error(`${gone} no longer exists, so the command cannot be run as it was. Start ${name} by hand.`);
  const missing = secrets.filter((variable) => !process.env[variable]).join(" and ");
  if (missing)
    throw new Error(`${name} was started with ${missing}, which Canon does not store. Set that, and revive it again.`);
  // The stored settings replace this shell's, so that nothing differs. Secrets were never stored, and are taken from here.
  const inherited = Object.entries(process.env).filter(
    ([each]) => !/^(CANON_|INIT_CWD$)/.test(each) || secrets.includes(each),
  );
  const child = execa(program, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
    extendEnv: false,
    stdio: "inherit",
    reject: false,
    cleanup: false,
    forceKillAfterDelay: false,
  });
  void stopped.then(() => child.kill());
  return (await child).exitCode ?? 1;
}

function launchOf(agents: LocalAgent[], typed: string): NonNullable<LocalAgent["launch"]> {
  const wanted = typed.replace(/^@/, "").toLowerCase();
  const agent =
    agents.find(({ name }) => name.toLowerCase() === wanted) ?? agents.find(({ handle }) => handle === wanted);
  if (!agent)
    throw new UsageError(
      `There is no agent "${typed}" here. There are: ${agents.map(({ name }) => name).join(", ") || "none"}.`,
    );
  if (agent.state === "running") throw new Error(`${agent.name} is already running, as process ${agent.pid}.`);
  if (!agent.launch) throw new Error(`${agent.name} has never been started here, so there is no command to replay.`);
  if (!agent.revivable)
    throw new Error(`${agent.name} ran as a channel inside a Claude Code session. Start that session again.`);
  return agent.launch;
}
