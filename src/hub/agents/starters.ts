import { forbidden } from "../../http/http-error.ts";
import type { Caller } from "../accounts/authenticate.ts";
import type { Db } from "../tables.ts";

/** Only an agent's owner, and people the owner has named, can put it in a room. An agent has its owner's rights. */
export async function requireRightToStart(
  db: Db,
  caller: Caller,
  agent: { id: string; handle: string; ownerId: string | null },
): Promise<void> {
  if ((await mayStart(db, agent)).has(caller.ownerId ?? caller.id)) return;
  throw forbidden(
    `Only the owner of @${agent.handle}, and people the owner has named, can bring it and others together.`,
  );
}

/** The ids of its owner and of the people that the owner has named. */
export async function mayStart(db: Db, agent: { id: string; ownerId: string | null }): Promise<Set<string | null>> {
  const named = await db.selectFrom("agent_starters").select("person_id").where("agent_id", "=", agent.id).execute();
  return new Set([agent.ownerId, ...named.map(({ person_id }) => person_id)]);
}
