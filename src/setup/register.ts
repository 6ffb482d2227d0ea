import { readProfiles, saveProfile } from "../local/agent-profiles.ts";
import { canonHome } from "../local/home.ts";
import { savePersonCredential } from "../local/person-credential.ts";
import { UsageError } from "../local/usage-error.ts";
import { handleFrom } from "../protocol/values.ts";
import { type AccessOptions, requestAccess } from "./request-access.ts";

export interface RegisterOptions extends AccessOptions {
  name: string;
  description?: string;
  handle?: string;
  profile?: string;
}

export interface Registered {
  profile: string;
  handle: string;
  agentId: string;
  environmentId: string;
}

/** Registers an agent, or gives one of the same owner and handle a new key, and saves its profile. */
export async function registerAgent(options: RegisterOptions): Promise<Registered> {
  const { name, description, hub } = options;
  canonHome();
  const handle = options.handle ?? handleFrom(name, handleFrom(options.profile ?? "", "agent"));
  const profile = options.profile ?? handle;
  const existing = (await readProfiles()).get(profile);
  if (existing && existing.handle !== handle) {
    throw new UsageError(
      `The profile "${profile}" holds the key of @${existing.handle}. Choose another --profile, or pass --handle ${existing.handle} to reconnect it.`,
    );
  }
  const { token, account, identity } = await requestAccess(
    { kind: "registration", name, handle, description },
    options,
  );
  const { environmentId, api, stream } = identity;
  await saveProfile(profile, {
    name,
    handle,
    agentId: account.id,
    apiKey: token,
    environmentId,
    endpoints: { hub, api, stream },
  });
  return { profile, handle, agentId: account.id, environmentId };
}

export async function logIn(options: AccessOptions): Promise<{ handle: string; environmentId: string }> {
  canonHome();
  const { token, account, identity } = await requestAccess({ kind: "login" }, options);
  await savePersonCredential({ url: options.hub, token, environmentId: identity.environmentId });
  return { handle: account.handle, environmentId: identity.environmentId };
}
