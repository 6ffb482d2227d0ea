import { join } from "node:path";
import { agentCredential } from "../../local/agent-profiles.ts";
import { canonHome } from "../../local/home.ts";
import { findPersonCredential, type HubCredential, personCredential } from "../../local/person-credential.ts";
import { hashSecret } from "../../local/secrets.ts";
import { UsageError } from "../../local/usage-error.ts";
import { MIRROR_ROOT } from "../../protocol/memory.ts";
import { DidSchema } from "../envelope/envelope.ts";
import type { MirrorTarget } from "../fetch/fetching.ts";

export interface SealSettings {
  /** The Canon home. Keys and the local store are in `seal/` there. */
  home: string;
  /** A mirror to use. It gets no hub credential. */
  mirror?: MirrorTarget;
  /** Without `mirror`, this hub's mirror is used, as this person or agent. Without either, the local store. */
  hub?: HubCredential;
  /** A `did:web` to publish under. */
  author?: string;
  /** Private names and ranges where a `did:web` may be looked up. */
  allowPrivate?: readonly string[];
  /** Where the caller works. Its git remote names the repository that lessons are written in and ranked for. */
  directory?: string;
  /** How much a search shows when the call does not say. By default, `full`. */
  detail?: Detail;
}

export const DETAILS = ["brief", "full"] as const;
export type Detail = (typeof DETAILS)[number];

/** What `CANON_SEAL_MIRROR` names (a URL, `hub` or `local`), or else the signed-in hub's, or else the local store. */
export async function settingsFromEnvironment(env: NodeJS.ProcessEnv = process.env): Promise<SealSettings> {
  const author = env.CANON_SEAL_AUTHOR?.trim() || undefined;
  if (author && !(author.startsWith("did:web:") && DidSchema.safeParse(author).success)) {
    throw new UsageError("CANON_SEAL_AUTHOR must be a did:web, such as did:web:example.com.");
  }
  const settings = { home: canonHome(env), author, directory: process.cwd() };
  const named = env.CANON_SEAL_MIRROR?.trim().replace(/\/+$/, "");
  if (named === "local") return settings;
  const asAgent = env.CANON_API_KEY || env.CANON_AGENT;
  const hub = asAgent ? await agentCredential(env) : await findPersonCredential(env);
  if (named === "hub") return { ...settings, hub: hub ?? (await personCredential(env)) };
  const namesTheHub = hub && named === hub.url.replace(/\/+$/, "") + MIRROR_ROOT;
  return { ...settings, hub, mirror: named && !namesTheHub ? named : undefined };
}

/** A key belongs to one account, so each agent on a machine has its own, apart from the person's. */
export function keyFileFor({ home, hub }: SealSettings): string {
  const name = hub?.token.startsWith("canon_agk_") ? `agent-${hashSecret(hub.token).slice(0, 12)}` : "key";
  return join(home, "seal", `${name}.json`);
}
