import { deleteCookie, setCookie } from "hono/cookie";
import type { RateLimit } from "../../http/rate-limits.ts";
import { hashSecret, newSecret } from "../../local/secrets.ts";
import { accountsApi, type Me } from "../../protocol/accounts.ts";
import type { Hub } from "../hub.ts";
import { type HubContext, type Route, route } from "../route.ts";
import type { HubWrite } from "../store.ts";
import { audit } from "./audit.ts";
import { cookieName } from "./authenticate.ts";
import { redeemCode, requireCode } from "./codes.ts";
import { addCredential, revokeCredentials } from "./credentials.ts";
import { createAccount } from "./directory.ts";
import { profileOf } from "./profile.ts";

const ATTEMPTS: RateLimit = { name: "sign-in attempts", count: 20, seconds: 60 };

/** The longest that browsers allow. */
const COOKIE_SECONDS = 400 * 24 * 3600;

export const signInRoutes: Route[] = [
  route(
    accountsApi.signIn,
    ({ hub, body, http }) =>
      signInDevice(hub, http, body.device, async (write) => {
        return (await redeemCode(write, body.code, ["link", "pairing"])).account_id ?? "";
      }),
    ATTEMPTS,
  ),

  route(
    accountsApi.join,
    ({ hub, body: { code, handle, name = handle, device }, http }) =>
      signInDevice(hub, http, device, async (write) => {
        const invitation = await redeemCode(write, code, ["invitation"]);
        const person = await createAccount(write, { kind: "person", handle, name, role: invitation.role ?? "member" });
        const summary = `Joined by invitation as ${person.role}`;
        await audit(write, { by: person, about: invitation.created_by, action: "person.joined", summary });
        return person.id;
      }),
    ATTEMPTS,
  ),

  route(
    accountsApi.checkInvitation,
    ({ hub, body }) => requireCode(hub.db, body.code, ["invitation"]).then(() => ({})),
    { ...ATTEMPTS, name: "checks of invitations" },
  ),

  route(accountsApi.signOut, async ({ hub, caller, http }) => {
    await hub.write(async (write) => {
      const [revoked] = await revokeCredentials(
        write,
        caller.id,
        "This device or token was signed out.",
        caller.credentialId,
      );
      if (revoked)
        await audit(write, { by: caller, action: "device.signed_out", summary: `Signed out: ${revoked.label}` });
    });
    deleteCookie(http, cookieName(hub), { path: "/" });
    return {};
  }),
];

async function signInDevice(
  hub: Hub,
  http: HubContext,
  label: string,
  identify: (write: HubWrite) => Promise<string>,
): Promise<{ pageSecret: string; me: Me }> {
  const cookie = newSecret("dev");
  const pageSecret = newSecret("pag");
  const me = await hub.write(async (write) => {
    const person = await profileOf(write.db, await identify(write));
    const hashes = { hash: hashSecret(cookie), page_secret_hash: hashSecret(pageSecret) };
    await addCredential(write, { account_id: person.id, label, ...hashes });
    await audit(write, { by: person, action: "device.signed_in", summary: `Signed in: ${label}` });
    return person;
  });
  setCookie(http, cookieName(hub), cookie, {
    httpOnly: true,
    sameSite: "Strict",
    secure: http.req.header("Origin")?.startsWith("https:"),
    maxAge: COOKIE_SECONDS,
    path: "/",
  });
  return { pageSecret, me };
}
