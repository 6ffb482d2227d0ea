import { join } from "node:path";
import { z } from "zod";
import { commandHint } from "./command-hint.ts";
import { homePath } from "./home.ts";
import { formatVersion, readJsonFile, writeJsonFile } from "./json-file.ts";
import { UsageError } from "./usage-error.ts";

/** What a hub client needs. */
export interface HubCredential {
  url: string;
  token: string;
  environmentId?: string;
}

const stored = z.object({ version: formatVersion(1), url: z.url(), token: z.string(), environmentId: z.string() });

function path(env: NodeJS.ProcessEnv): string {
  return join(homePath(env), "credentials.json");
}

/** The person that this machine acts as: from the environment, or else from `canon login`. */
export async function findPersonCredential(env: NodeJS.ProcessEnv = process.env): Promise<HubCredential | undefined> {
  const token = env.CANON_API_TOKEN || env.KANON_API_TOKEN;
  if (token && !env.CANON_HUB_URL) throw new UsageError("CANON_API_TOKEN needs CANON_HUB_URL, the hub that it is for.");
  if (token && env.CANON_HUB_URL)
    return { url: env.CANON_HUB_URL, token, environmentId: env.CANON_ENVIRONMENT_ID || undefined };
  const login = await readJsonFile(path(env), stored);
  return login && { url: env.CANON_HUB_URL || login.url, token: login.token, environmentId: login.environmentId };
}

export async function personCredential(env: NodeJS.ProcessEnv = process.env): Promise<HubCredential> {
  const credential = await findPersonCredential(env);
  if (credential) return credential;
  const login = commandHint(`login --hub ${env.CANON_HUB_URL || "http://127.0.0.1:7420"}`, env);
  throw new Error(`This machine is not signed in. Run this, with your hub's address:\n  ${login}`);
}

export function savePersonCredential(
  credential: Required<HubCredential>,
  env: NodeJS.ProcessEnv = process.env,
): Promise<void> {
  return writeJsonFile(path(env), { version: 1, ...credential });
}
