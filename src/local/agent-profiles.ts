import { join } from "node:path";
import { z } from "zod";
import { commandHint, shellQuote } from "./command-hint.ts";
import { withFileLock } from "./file-lock.ts";
import { homePath } from "./home.ts";
import { formatVersion, readSettingsFile, writeJsonFile } from "./json-file.ts";
import type { HubCredential } from "./person-credential.ts";
import { UsageError } from "./usage-error.ts";

const profile = z.looseObject({
  name: z.string(),
  handle: z.string(),
  agentId: z.string(),
  apiKey: z.string(),
  environmentId: z.string().nullish(),
  endpoints: z.looseObject({ hub: z.url(), api: z.string(), stream: z.string() }),
});
export type AgentProfile = z.infer<typeof profile>;

const stored = z.looseObject({ version: formatVersion(1), profiles: z.record(z.string(), profile) });

export interface AgentCredential extends HubCredential {
  /** Absent for a key given in the environment. */
  profile?: string;
}

function path(env: NodeJS.ProcessEnv): string {
  return join(homePath(env), "agents.json");
}

export async function readProfiles(env: NodeJS.ProcessEnv = process.env): Promise<Map<string, AgentProfile>> {
  return new Map(Object.entries((await readSettingsFile(path(env), stored))?.profiles ?? {}));
}

export function saveProfile(name: string, entry: AgentProfile, env: NodeJS.ProcessEnv = process.env): Promise<void> {
  return withFileLock(path(env), async () => {
    const file = await readSettingsFile(path(env), stored);
    await writeJsonFile(path(env), { version: 1, ...file, profiles: { ...file?.profiles, [name]: entry } });
  });
}

/** The agent to act as: a key in the environment, the profile that `CANON_AGENT` names, or the only profile. */
export async function agentCredential(env: NodeJS.ProcessEnv = process.env): Promise<AgentCredential> {
  const token = env.CANON_API_KEY || env.CANON_PLUGIN_API_KEY;
  if (token) {
    const { CANON_HUB_URL: url, CANON_ENVIRONMENT_ID: environmentId } = env;
    if (url && environmentId) return { url, token, environmentId };
    throw new UsageError(
      "An agent's key needs CANON_HUB_URL and CANON_ENVIRONMENT_ID too. The hub shows its id at /.well-known/canon.json.",
    );
  }
  const [name, chosen] = chooseProfile(await readProfiles(env), env);
  if (!chosen.environmentId) {
    const again = `register --hub ${shellQuote(chosen.endpoints.hub)} --name ${shellQuote(chosen.name)} --handle ${shellQuote(chosen.handle)} --profile ${shellQuote(name)}`;
    throw new Error(
      `The profile "${name}" is not bound to an environment, so its key will not be sent. Reconnect it:\n  ${commandHint(again, env)}`,
    );
  }
  return {
    profile: name,
    url: env.CANON_HUB_URL || chosen.endpoints.hub,
    token: chosen.apiKey,
    environmentId: chosen.environmentId,
  };
}

function chooseProfile(profiles: Map<string, AgentProfile>, env: NodeJS.ProcessEnv): [string, AgentProfile] {
  if (profiles.size === 0) {
    const register = commandHint(`register --hub ${env.CANON_HUB_URL || "http://127.0.0.1:7420"} --name Claude`, env);
    throw new Error(`No agent is registered on this machine. Run this, with your hub's address:\n  ${register}`);
  }
  const wanted = env.CANON_AGENT?.toLowerCase();
  const [first, second] = [...profiles].filter(([name]) => !wanted || name.toLowerCase() === wanted);
  if (first && !second) return first;
  const problem = wanted ? `There is no profile "${env.CANON_AGENT}".` : "Several agents are registered here.";
  const choices = [...profiles].map(([name, { handle }]) => `  CANON_AGENT=${shellQuote(name)}  (@${handle})`);
  throw new UsageError(`${problem} Choose one by setting:\n${choices.join("\n")}`);
}
