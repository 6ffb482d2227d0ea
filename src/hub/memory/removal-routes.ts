import { forbidden, notFound } from "../../http/http-error.ts";
import { memoryApi } from "../../protocol/memory.ts";
import { isPermanent } from "../../seal/documents/payloads.ts";
import { entryFor, listWithheld } from "../../seal/mirror/listing.ts";
import { audit } from "../accounts/audit.ts";
import { type Route, route, wholeList } from "../route.ts";
import { memberKeys } from "./member-keys.ts";
import { mirrorOf } from "./mirror.ts";

export const removalRoutes: Route[] = [
  route(memoryApi.eraseDocument, async ({ hub, caller, params: { hash } }) => {
    const mirror = mirrorOf(hub);
    const entry = await entryFor(mirror.database.read, hash);
    if (!entry) throw notFound("document");
    const [key] = await memberKeys(hub.db, entry.signer);
    if (key?.personId !== caller.id) throw forbidden("You can delete only what you or your agents signed.");
    if (isPermanent(entry.type)) throw forbidden("Tombstones and key rotations cannot be deleted.");
    await mirror.erase(hash);
    await hub.write((write) => audit(write, { by: caller, action: "memory.erased", summary: `Erased ${hash}` }));
    return {};
  }),

  route(memoryApi.listWithheld, async ({ hub }) => wholeList(await listWithheld(mirrorOf(hub).database.read))),

  route(memoryApi.withholdDocument, async ({ hub, caller, params: { hash }, body: { withheld } }) => {
    await mirrorOf(hub).withhold(hash, withheld);
    const record = withheld
      ? { action: "memory.withheld", summary: `Withheld ${hash}` }
      : { action: "memory.restored", summary: `Stopped withholding ${hash}` };
    await hub.write((write) => audit(write, { by: caller, ...record }));
    return {};
  }),
];
