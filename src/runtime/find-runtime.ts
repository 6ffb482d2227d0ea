import { execa } from "execa";
import { shellQuote } from "../local/command-hint.ts";
import type { Log } from "../local/log.ts";
import type { Descriptor, SlashCommand } from "../protocol/agents.ts";
import { Session } from "./session.ts";
import type { Launcher, SessionOptions } from "./types.ts";

/** The first to take its settings over stdin. Whether it can block on a failed hook is asked of the runtime itself. */
const OLDEST_VERSION = "2.1.327";

export interface Runtime extends Launcher {
  version: string;
  models: Descriptor["models"];
  commands: SlashCommand[];
  /** It has some credential. Only a request shows whether that is accepted. */
  signedIn: boolean;
  /** Claude Code's own login, as a command to type. */
  loginCommand: string;
}

export interface RuntimeSearch {
  cwd: string;
  /** From `childEnvironment()`. */
  env: Record<string, string>;
  trust: SessionOptions["trust"];
  log: Log;
}

/** The owner's own `claude`, if it supports everything that the gate relies on, and otherwise the bundled one. */
export async function findRuntime(search: RuntimeSearch): Promise<Runtime> {
  const { env, log } = search;
  const named = env.CANON_CLAUDE_CLI_PATH;
  const executable = named || "claude";
  const asked = await execa(executable, ["--version"], {
    env,
    extendEnv: false,
    reject: false,
    timeout: 10_000,
    stdin: "ignore",
  });
  if (named || asked.code !== "ENOENT") {
    try {
      const version = /\d+\.\d+\.\d+/.exec(asked.stdout ?? "")?.[0];
      if (!version) throw new Error(asked.code === "ENOENT" ? "It does not exist." : "It does not report a version.");
      if (version.localeCompare(OLDEST_VERSION, "en", { numeric: true }) < 0)
        throw new Error(`It is version ${version}.`);
      return await inspect({ executable, env }, search);
    } catch (error) {
      log.warn(
        `Using the bundled Claude Code, since ${executable} does not support what the gate relies on. ${(error as Error).message}`,
      );
    }
  }
  return inspect({ env }, search).catch((cause: Error) => {
    throw new Error(`The bundled Claude Code did not start: ${cause.message}`, { cause });
  });
}

async function inspect(launcher: Launcher, { cwd, trust }: RuntimeSearch): Promise<Runtime> {
  const session = await Session.open(launcher, {
    cwd,
    trust,
    permissionMode: "default",
    sdk: { strictMcpConfig: true, persistSession: false },
    settings: { disableAllHooks: true },
    screen: () => ({ kind: "deny", reason: "No turn is running." }),
    permit: async () => ({ allow: false, reason: "No turn is running." }),
  });
  await session.close();
  const { account, models, commands, claude_code_version: version = "unknown" } = session.offer;
  const sources = [account.tokenSource, account.apiKeySource, account.subscriptionType];
  return {
    ...launcher,
    version,
    commands,
    models: models.map(({ value, displayName, description, supportedEffortLevels = [] }) => {
      return { id: value, name: displayName, description, thinkingLevels: supportedEffortLevels };
    }),
    signedIn:
      sources.some((source) => source && source !== "none") || (account.apiProvider ?? "firstParty") !== "firstParty",
    loginCommand: `${shellQuote(session.executable)} auth login`,
  };
}
