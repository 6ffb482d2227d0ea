import { audit } from "./accounts/audit.ts";
import { issueToken, revokeCredentials } from "./accounts/credentials.ts";
import { type Account, accountById, createAccount, everyPerson, isHandleTaken } from "./accounts/directory.ts";
import { readSetting, saveSetting } from "./events/settings.ts";
import { ensurePerson } from "./operator.ts";
import { createRoom } from "./rooms/join-room.ts";
import { isMember } from "./rooms/membership.ts";
import type { HubWrite, Store } from "./store.ts";

const AGENT_NAME = "Claude";

/** An owner, their agent and the room they share. */
export interface OwnerAndAgent {
  owner: Account;
  agent: Account;
  roomId: string;
  /** A new key for the agent, which replaces every other. It is stored nowhere. */
  key: string;
}

export interface WhichOwner {
  /** By default the hub's first admin or, on an empty hub, `newOwner`. */
  owner?: string;
  newOwner: string;
}

/** Finds them as they were, and makes whatever is missing. */
export function ensureOwnerAndAgent(store: Store, request: WhichOwner): Promise<OwnerAndAgent> {
  return store.write(async (write) => {
    const admin = (await everyPerson(write.db)).find(({ role }) => role === "admin");
    const owner = await ensurePerson(write, request.owner ?? admin?.handle ?? request.newOwner);
    const agent = await ensureAgent(write, owner);
    await revokeCredentials(write, agent.id);
    const { token: key } = await issueToken(write, agent, "canon up");
    return { owner, agent, key, roomId: await ensureRoom(write, owner, agent) };
  });
}

async function ensureAgent(write: HubWrite, owner: Account): Promise<Account> {
  const setting = `household_agent ${owner.id}`;
  const knownId = await readSetting(write.db, setting);
  const known = knownId ? await accountById(write.db, knownId) : undefined;
  if (known && !known.removed_at) return known;
  let handle = AGENT_NAME.toLowerCase();
  for (let n = 2; await isHandleTaken(write.db, handle); n++) handle = `${AGENT_NAME.toLowerCase()}-${n}`;
  const agent = await createAccount(write, { kind: "agent", handle, name: AGENT_NAME, ownerId: owner.id });
  await saveSetting(write.db, setting, agent.id);
  await audit(write, { action: "agent.registered", about: owner.id, summary: `Added @${handle} for @${owner.handle}` });
  return agent;
}

async function ensureRoom(write: HubWrite, owner: Account, agent: Account): Promise<string> {
  const rooms = await write.db
    .selectFrom("members")
    .select("room_id")
    .where("account_id", "=", agent.id)
    .orderBy("joined_at")
    .execute();
  for (const { room_id } of rooms) if (await isMember(write.db, room_id, owner.id)) return room_id;
  return createRoom(write, { creator: owner, others: [agent] });
}
