import { HubClient } from "../client/hub-client.ts";
import { personCredential } from "../local/person-credential.ts";

/** The hub, as the person whom this machine is signed in as. */
export async function personsHub(env: NodeJS.ProcessEnv): Promise<HubClient> {
  return new HubClient(await personCredential(env));
}
