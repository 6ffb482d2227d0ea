import type { Selectable } from "kysely";
import { hashSecret, newSecret } from "../../local/secrets.ts";
import { toAccount } from "../events/audience.ts";
import { newId, now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";
import type { Account } from "./directory.ts";
import type { AccountTables } from "./tables.ts";

export type CredentialRow = Selectable<AccountTables["credentials"]>;

export async function addCredential(
  { db }: HubWrite,
  fields: Pick<CredentialRow, "account_id" | "hash" | "label"> & {
    page_secret_hash?: string;
    client_id?: string | null;
  },
): Promise<CredentialRow> {
  const row: CredentialRow = {
    id: newId("cred"),
    kind: fields.page_secret_hash ? "device" : "token",
    page_secret_hash: null,
    created_at: now(),
    last_used_at: null,
    client_id: null,
    ...fields,
  };
  await db.insertInto("credentials").values(row).execute();
  return row;
}

/** Only a token's hash is kept, so a repeated `clientId` cannot return the first token. It takes its place. */
export async function issueToken(
  write: HubWrite,
  account: Pick<Account, "id" | "kind">,
  label: string,
  clientId: string | null = null,
): Promise<{ token: string; row: CredentialRow }> {
  const theirs = write.db.selectFrom("credentials").select("id").where("account_id", "=", account.id);
  const earlier = clientId && (await theirs.where("client_id", "=", clientId).executeTakeFirst());
  if (earlier) await revokeCredentials(write, account.id, "This token was made again, and so replaced.", earlier.id);
  const token = newSecret(account.kind === "agent" ? "agk" : "api");
  const fields = { account_id: account.id, hash: hashSecret(token), label, client_id: clientId };
  return { token, row: await addCredential(write, fields) };
}

/** Revokes one of an account's credentials, or all of them. Their streams end, on every process, and their holders are told `reason`. */
export async function revokeCredentials(
  write: HubWrite,
  accountId: string,
  reason: string,
  onlyId?: string,
): Promise<CredentialRow[]> {
  const all = write.db.deleteFrom("credentials").where("account_id", "=", accountId);
  const revoked = await (onlyId === undefined ? all : all.where("id", "=", onlyId)).returningAll().execute();
  for (const { id, hash } of revoked) {
    await write.db.insertInto("revoked_credentials").values({ id, hash, reason }).execute();
    await write.emit(toAccount(accountId), "credential.revoked", { credentialId: id });
  }
  return revoked;
}

export async function isCredentialLive(db: Db, id: string): Promise<boolean> {
  return (await db.selectFrom("credentials").select("id").where("id", "=", id).executeTakeFirst()) !== undefined;
}
