import type { MemberKey } from "../../protocol/memory.ts";
import type { KeyGroup } from "../../seal/resolver/results.ts";
import { asAuthor } from "../accounts/directory.ts";
import type { Db } from "../tables.ts";

function boundKeys(db: Db) {
  return db
    .selectFrom("member_keys")
    .innerJoin("accounts", "accounts.id", "account_id")
    .select(["did", "accounts.id", "accounts.handle", "accounts.kind", "accounts.name", "accounts.removed_at"])
    .select((row) => row.fn.coalesce("accounts.owner_id", "accounts.id").as("personId"))
    .orderBy("did");
}

/** Every bound key or, given a DID, just that one. Those of removed accounts still name their authors. */
export async function memberKeys(db: Db, did?: string): Promise<MemberKey[]> {
  const rows = await (did ? boundKeys(db).where("did", "=", did) : boundKeys(db)).execute();
  return rows.map((row) => ({ did: row.did, account: asAuthor(row), personId: row.personId }));
}

/** A person's keys and their agents' are one identity, so nobody vouches for themselves by registering an agent. */
export async function keyGroups(db: Db): Promise<KeyGroup[]> {
  const keys = boundKeys(db)
    .leftJoin("accounts as owner", "owner.id", "accounts.owner_id")
    .select("owner.removed_at as ownerRemovedAt");
  const groups = new Map<string, KeyGroup>();
  for (const { did, personId, ownerRemovedAt, ...account } of await keys.execute()) {
    const trusted = (account.kind === "agent" ? ownerRemovedAt : account.removed_at) === null;
    groups.set(personId, { keys: [...(groups.get(personId)?.keys ?? []), did], trusted });
  }
  return [...groups.values()];
}

export async function isBoundByLiveCredential(db: Db, did: string): Promise<boolean> {
  const live = db.selectFrom("member_keys").innerJoin("credentials", "credentials.id", "credential_id");
  return (await live.select("did").where("did", "=", did).executeTakeFirst()) !== undefined;
}
