import { forbidden } from "../../http/http-error.ts";
import type { Caller } from "../accounts/authenticate.ts";
import type { Db } from "../tables.ts";

/** Only an agent's owner, and people the owner has named, can put it in a room. An agent has its owner's rights. */
export async function requireRightToStart(
  db: Db,
  caller: Caller,
  agent: { id: string; handle: string; ownerId: string | null },
): Promise<void> {
  const person_id = caller.ownerId ?? caller.id;
  if (person_id === agent.ownerId) return;
  const named = db
    .selectFrom("agent_starters")
    .selectAll()
    .where((where) => where.and({ agent_id: agent.id, person_id }));
  if (await named.executeTakeFirst()) return;
  throw forbidden(
    `Only the owner of @${agent.handle}, and people the owner has named, can bring it and others together.`,
  );
}
