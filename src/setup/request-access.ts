import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { HubClient } from "../client/hub-client.ts";
import { HubError } from "../client/hub-error.ts";
import { untilAnswered } from "../client/retry.ts";
import { hashSecret, newSecret } from "../local/secrets.ts";
import { type Author, accountsApi, type HubIdentity } from "../protocol/accounts.ts";
import { eventsApi } from "../protocol/events.ts";

export interface AccessOptions {
  hub: string;
  owner?: string;
  phone?: string;
  /** Shows the code, which the person compares with the one on their card. */
  onCode(code: string): void;
}

export interface Access {
  token: string;
  account: Author;
  identity: HubIdentity;
}

type Wanted = { kind: "login" } | { kind: "registration"; name: string; handle?: string; description?: string };

const POLL_MS = 300;

/** Asks a person by a card, and waits for the answer. The token is made here, and the hub is told only its hash. */
export async function requestAccess(
  wanted: Wanted,
  { hub: url, owner, phone, onCode }: AccessOptions,
): Promise<Access> {
  const hub = new HubClient({ url });
  const identity = await verifyHub(hub);
  const token = newSecret(wanted.kind === "login" ? "api" : "agk");
  const body = { ...wanted, owner, phone, machine: hostname(), tokenHash: hashSecret(token) };
  let request = await hub.call(accountsApi.requestAccess, { body });
  onCode(request.code);
  const params = { id: request.id };
  while (request.state === "open") {
    await sleep(POLL_MS);
    request = await untilAnswered(() => hub.call(accountsApi.getAccessRequest, { params }));
  }
  if (request.account) return { token, account: request.account, identity };
  throw new Error(
    request.state === "expired" ? "Nobody answered the card in time. Run this again." : "The request was denied.",
  );
}

/** Before anyone is asked: this is the hub that was meant, and both its API and its stream can be reached from here. */
async function verifyHub(hub: HubClient): Promise<HubIdentity> {
  const identity = await hub.identify();
  const expected = process.env.CANON_ENVIRONMENT_ID;
  if (expected && expected !== identity.environmentId) {
    throw new Error(
      `The hub at ${hub.url} is environment ${identity.environmentId}, but CANON_ENVIRONMENT_ID says ${expected}.`,
    );
  }
  for (const endpoint of [accountsApi.me, eventsApi.events]) {
    const refusal = await hub.call(endpoint, { signal: AbortSignal.timeout(10_000) }).catch((error: unknown) => error);
    if (refusal instanceof HubError && refusal.code === "unauthorized") continue;
    throw new Error(`${hub.url} does not serve ${endpoint.path} as a hub does. Check any proxy in front of it.`);
  }
  return identity;
}
