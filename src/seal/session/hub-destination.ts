import type { HubCredential } from "../../local/person-credential.ts";
import { hubIdentity } from "../../protocol/accounts.ts";
import { API_ROOT } from "../../protocol/endpoint.ts";
import { KEY_BINDING, MIRROR_ROOT, memoryApi } from "../../protocol/memory.ts";
import { signEnvelope } from "../envelope/signing.ts";
import { connectMirror } from "../fetch/fetching.ts";
import { type MirrorAddress, Transport } from "../fetch/transport.ts";
import { SealError } from "../seal-error.ts";
import type { Destination } from "./destination.ts";

export function hubDestination(credential: HubCredential): Destination {
  const url = credential.url.replace(/\/+$/, "");
  const access = { headers: { Authorization: `Bearer ${credential.token}` }, fetch: checkedFetch(url, credential) };
  const api = new Transport({ url: url + API_ROOT, ...access });
  const mirror = connectMirror({ url: url + MIRROR_ROOT, ...access });
  const { keyChallenge, bindKey, listKeys } = memoryApi;
  return {
    kind: "hub",
    location: mirror.url,
    mirror,
    pinName: `${mirror.url} ${credential.environmentId ?? ""}`.trim(),
    portal: (did) => `${url}/memory/authors/${did}`,
    async bind(keypair) {
      const payload = await api.ask(keyChallenge.reply, keyChallenge.method, keyChallenge.path);
      // A hub that passed on another hub's challenge could claim this key there.
      const environmentId = credential.environmentId ?? payload.environmentId;
      const proof = signEnvelope({ type: KEY_BINDING, payload: { ...payload, environmentId } }, keypair);
      await api.send(bindKey.method, bindKey.path, { body: { proof } });
    },
    async handles() {
      const { items } = await api.ask(listKeys.reply, listKeys.method, listKeys.path);
      return new Map(items.map(({ did, account }) => [did, account.handle.slice(0, 32)]));
    },
  };
}

/** Sends nothing until the hub has reported the credential's environment, and asks again after a break. */
function checkedFetch(url: string, { environmentId: expected }: HubCredential): MirrorAddress["fetch"] {
  let confirmed = expected === undefined;
  return async (address, init) => {
    if (!confirmed) {
      const reply = await fetch(`${url}/.well-known/canon.json`, { signal: init.signal, redirect: "manual" });
      if (reply.status >= 500) return reply;
      const found = hubIdentity.safeParse(await reply.json().catch(() => undefined)).data?.environmentId;
      if (found !== expected) {
        const message = `${url} is not the hub that this credential is for, so it was not sent. Sign in or register again.`;
        throw new SealError("wrong_environment", message);
      }
      confirmed = true;
    }
    return fetch(address, init).catch((error: unknown) => {
      confirmed = expected === undefined;
      throw error;
    });
  };
}
