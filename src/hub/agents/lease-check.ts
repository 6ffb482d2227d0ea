import { conflict } from "../../http/http-error.ts";
import { compiledOnce } from "../../storage/compiled-once.ts";
import type { Caller } from "../accounts/authenticate.ts";
import type { Db } from "../tables.ts";

const leaseOf = compiledOnce((db: Db, { id }: { id: string }) =>
  db.selectFrom("hosts").select("lease_id").where("agent_id", "=", id),
);

/** A lease that has lapsed still counts until another host takes it: its holder may only have slept. */
export async function requireLease(db: Db, { id, leaseId }: Caller): Promise<void> {
  const [held] = await leaseOf(db, { id });
  if (!held || held.lease_id !== leaseId) throw conflict("stale_lease", "This host does not hold the agent's lease.");
}
