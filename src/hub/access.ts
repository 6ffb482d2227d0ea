import { forbidden, notFound } from "../http/http-error.ts";
import type { Access } from "../protocol/endpoint.ts";
import { type Caller, reauthenticate } from "./accounts/authenticate.ts";
import { findAccount } from "./accounts/directory.ts";
import { requireLease } from "./agents/lease-check.ts";
import type { Hub } from "./hub.ts";
import { requireMember } from "./rooms/membership.ts";
import type { Db } from "./tables.ts";

type Params = Partial<Record<"id" | "handle", string>>;
type Rule = (db: Db, caller: Caller, params: Params) => Promise<void> | void;

/** Holds one request to its endpoint's access rule. */
export interface Guard {
  /** For a caller who has just been authenticated. */
  check(db: Db): Promise<void>;
  /** For later. A request can be kept open for minutes, while its credential, role, membership or lease is taken away. */
  checkAgain(db: Db): Promise<void>;
  /** The hub as the route sees it: each write checks again first, so nothing commits after the right to it has gone. */
  around(hub: Hub): Hub;
}

export function guardFor(access: Exclude<Access, "anyone">, caller: Caller, params: Params): Guard {
  const check = async (db: Db): Promise<void> => accessRules[access](db, caller, params);
  const checkAgain = (db: Db): Promise<void> => reauthenticate(db, caller).then(() => check(db));
  return {
    check,
    checkAgain,
    around: (hub) => ({ ...hub, write: (work) => hub.write((write) => checkAgain(write.db).then(() => work(write))) }),
  };
}

/** What each kind of access demands of a signed-in caller. */
const accessRules: Record<Exclude<Access, "anyone">, Rule> = {
  account() {},
  person(_, caller) {
    if (caller.kind !== "person") throw forbidden("Only a person can do this, not an agent.");
  },
  admin(_, caller) {
    if (caller.kind !== "person" || caller.role !== "admin") throw forbidden("Only an admin can do this.");
  },
  agent: requireAgent,
  async host(db, caller) {
    requireAgent(db, caller);
    await requireLease(db, caller);
  },
  member: (db, caller, { id = "" }) => requireMember(db, id, caller.id),
  async owner(db, caller, { id, handle = "" }) {
    if (id !== undefined) await requireMember(db, id, caller.id);
    const agent = await findAccount(db, handle);
    if (agent?.owner_id === caller.id) return;
    if (id === undefined || agent?.kind !== "agent") throw notFound("agent");
    await requireMember(db, id, agent.id);
    throw forbidden(`Only the owner of @${agent.handle} can do this.`);
  },
};

function requireAgent(_: Db, caller: Caller): void {
  if (caller.kind !== "agent") throw forbidden("Only an agent can do this, with its key.");
}
