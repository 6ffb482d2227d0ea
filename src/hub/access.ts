import { forbidden, notFound } from "../http/http-error.ts";
import type { Access } from "../protocol/endpoint.ts";
import type { Caller } from "./accounts/authenticate.ts";
import { findAccount } from "./accounts/directory.ts";
import { requireLease } from "./agents/lease-check.ts";
import { requireMember } from "./rooms/membership.ts";
import type { Db } from "./tables.ts";

type Params = Partial<Record<"id" | "handle", string>>;
type Rule = (db: Db, caller: Caller, params: Params) => Promise<void> | void;

/** What each kind of access demands of a signed-in caller. It runs before the request's body is read. */
export const accessRules: Record<Exclude<Access, "anyone">, Rule> = {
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
