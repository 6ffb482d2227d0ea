import { conflict, invalid } from "../../http/http-error.ts";
import { KEY_BINDING, keyChallenge, memoryApi } from "../../protocol/memory.ts";
import { MAX_CLOCK_LEAD_MS, signerOf } from "../../seal/envelope/envelope.ts";
import { asRefusal } from "../../seal/mirror/refusals.ts";
import { verifyDocument } from "../../seal/mirror/verification.ts";
import { asAuthor } from "../accounts/directory.ts";
import { type Route, repeated, route, wholeList } from "../route.ts";
import { now } from "../stamps.ts";
import { memberKeys } from "./member-keys.ts";

const BINDINGS = { name: "Seal key bindings", count: 600, seconds: 3600 };

export const keyRoutes: Route[] = [
  route(memoryApi.keyChallenge, async ({ hub, caller }) => ({
    environmentId: hub.environmentId,
    accountId: caller.id,
  })),

  route(
    memoryApi.bindKey,
    async ({ hub, caller, body, http }) => {
      const did = await keyThatSigned(body.proof, hub.environmentId, caller.id);
      const key = { did, account: asAuthor(caller), personId: caller.ownerId ?? caller.id };
      const binding = { account_id: caller.id, credential_id: caller.credentialId };
      return hub.write(async ({ db }) => {
        const [earlier] = await memberKeys(db, did);
        if (earlier && earlier.account.id !== caller.id) {
          const advice = "Each account needs its own: set CANON_HOME to another folder.";
          throw conflict("key_taken", `This Seal key belongs to @${earlier.account.handle}. ${advice}`);
        }
        await db
          .insertInto("member_keys")
          .values({ did, ...binding, bound_at: now() })
          .onConflict((held) => held.column("did").doUpdateSet(binding))
          .execute();
        return earlier ? repeated(http, key) : key;
      });
    },
    BINDINGS,
  ),

  route(memoryApi.listKeys, async ({ hub }) => wholeList(await memberKeys(hub.db))),
];

async function keyThatSigned(proof: unknown, environmentId: string, accountId: string): Promise<string> {
  const { envelope } = await verifyDocument(proof).catch((error: unknown) => Promise.reject(asRefusal(error)));
  const signed = envelope.type === KEY_BINDING ? keyChallenge.safeParse(envelope.payload).data : undefined;
  if (signed?.environmentId !== environmentId || signed.accountId !== accountId) {
    throw invalid(`The proof must be a ${KEY_BINDING} envelope whose payload is your own challenge from this hub.`);
  }
  if (Date.parse(envelope.createdAt) < Date.now() - MAX_CLOCK_LEAD_MS) {
    throw invalid("The proof is over ten minutes old. Check this machine's clock, and sign it again.");
  }
  return signerOf(envelope);
}
