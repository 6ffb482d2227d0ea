import { forbidden, notFound } from "../../http/http-error.ts";
import { memoryApi } from "../../protocol/memory.ts";
import { isPermanent } from "../../seal/documents/payloads.ts";
import { entryFor, listWithheld } from "../../seal/mirror/listing.ts";
import { audit } from "../accounts/audit.ts";
import { type Route, route, wholeList } from "../route.ts";
import { memberKeys } from "./member-keys.ts";
import { mirrorOf } from "./mirror.ts";

/** The audit entry is written first: that write checks the caller's access again, and no removal goes unrecorded. */
export const removalRoutes: Route[] = [
  route(memoryApi.eraseDocument, async ({ hub, caller, params: { hash } }) => {
    const mirror = mirrorOf(hub);
    const entry = await entryFor(mirror.database.read, hash);
    if (!entry) throw notFound("document");
    const [key] = await memberKeys(hub.db, entry.signer);
    if (key?.personId !== caller.id) throw forbidden("You can delete only what you or your agents signed.");
    if (isPermanent(entry.type)) throw forbidden("Tombstones and key rotations cannot be deleted.");
    await hub.write((write) => audit(write, { by: caller, action: "memory.erased", summary: `Erased ${hash}` }));
    await mirror.erase(hash);
    return {};
  }),

  route(memoryApi.listWithheld, async ({ hub }) => wholeList(await listWithheld(mirrorOf(hub).database.read))),

  route(memoryApi.withholdDocument, async ({ hub, caller, params: { hash }, body: { withheld } }) => {
    const mirror = mirrorOf(hub);
    if (!(await entryFor(mirror.database.read, hash))) throw notFound("document");
    const record = withheld
      ? { action: "memory.withheld", summary: `Withheld ${hash}` }
      : { action: "memory.restored", summary: `Stopped withholding ${hash}` };
    await hub.write((write) => audit(write, { by: caller, ...record }));
    await mirror.withhold(hash, withheld);
    return {};
  }),
];
