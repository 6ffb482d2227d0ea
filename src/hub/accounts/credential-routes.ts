import { notFound } from "../../http/http-error.ts";
import type { RateLimit } from "../../http/rate-limits.ts";
import { accountsApi, type Credential } from "../../protocol/accounts.ts";
import { type Route, route, wholeList } from "../route.ts";
import { audit } from "./audit.ts";
import type { Caller } from "./authenticate.ts";
import { issueCode } from "./codes.ts";
import { type CredentialRow, issueToken, revokeCredentials } from "./credentials.ts";

export const GRANTS: RateLimit = { name: "new tokens, links and invitations", count: 120, seconds: 60 };

export const credentialRoutes: Route[] = [
  route(accountsApi.listCredentials, async ({ hub, caller }) => {
    const rows = await hub.db
      .selectFrom("credentials")
      .selectAll()
      .where("account_id", "=", caller.id)
      .orderBy("created_at", "desc")
      .execute();
    return wholeList(rows.map((row) => describe(row, caller)));
  }),

  route(
    accountsApi.createToken,
    ({ hub, caller, body }) =>
      hub.write(async (write) => {
        const { token, row } = await issueToken(write, caller, body.label, body.clientId);
        await audit(write, { by: caller, action: "token.created", summary: `Made an API token: ${body.label}` });
        return { ...describe(row, caller), token };
      }),
    GRANTS,
  ),

  route(accountsApi.revokeCredential, ({ hub, caller, params }) =>
    hub.write(async (write) => {
      const [revoked] = await revokeCredentials(
        write,
        caller.id,
        "This device or token was revoked in Settings.",
        params.id,
      );
      if (!revoked) throw notFound("device or token");
      const { kind, label } = revoked;
      await audit(write, { by: caller, action: `${kind}.revoked`, summary: `Revoked a ${kind}: ${label}` });
      return {};
    }),
  ),

  route(
    accountsApi.createPairing,
    ({ hub, caller }) =>
      hub.write((write) => issueCode(write, hub.publicUrl, { kind: "pairing", accountId: caller.id, by: caller })),
    GRANTS,
  ),
];

function describe({ id, kind, label, created_at, last_used_at }: CredentialRow, caller: Caller): Credential {
  return { id, kind, label, current: id === caller.credentialId, createdAt: created_at, lastUsedAt: last_used_at };
}
