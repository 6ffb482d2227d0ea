import { join } from "node:path";
import { MIRROR_ROOT } from "../../protocol/memory.ts";
import { mirrorApp } from "../../seal/mirror/app.ts";
import { startBackground } from "../../seal/mirror/background.ts";
import { limitsFromEnvironment } from "../../seal/mirror/limits.ts";
import { Mirror } from "../../seal/mirror/mirror.ts";
import { authenticate } from "../accounts/authenticate.ts";
import { isCredentialLive } from "../accounts/credentials.ts";
import type { Hub } from "../hub.ts";
import type { HubApp } from "../subject.ts";
import { isBoundByLiveCredential, keyGroups } from "./member-keys.ts";

/** By database, since each request gets its own view of the hub. */
const mirrors = new WeakMap<Hub["database"], Mirror>();

export function mirrorOf(hub: Hub): Mirror {
  const mirror = mirrors.get(hub.database);
  if (!mirror) throw new Error("The hub's mirror has not started.");
  return mirror;
}

/** Serves a mirror to the hub's members alone. It has no peers, so nothing leaves but by a member's request. */
export async function serveMirror(hub: Hub, app: HubApp): Promise<() => Promise<void>> {
  const mirror = await Mirror.open({
    databaseUrl: hub.databaseUrl,
    indexPath: join(hub.directory, "seal-index.db"),
    members: () => keyGroups(hub.db),
    mayRead: (key) => isBoundByLiveCredential(hub.db, key),
    rateLimits: hub.options.rateLimits !== false && limitsFromEnvironment(process.env),
    outbound: hub.outbound,
    log: hub.log,
  });
  mirrors.set(hub.database, mirror);
  app.route(
    MIRROR_ROOT,
    mirrorApp(mirror, {
      async identify(http) {
        const { id, credentialId } = await authenticate(hub, http);
        return { id, isStillAllowed: () => isCredentialLive(hub.db, credentialId) };
      },
    }),
  );
  const stopBackground = await startBackground(mirror);
  return async () => {
    await stopBackground();
    await mirror.close();
  };
}
