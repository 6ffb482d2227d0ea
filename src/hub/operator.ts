import type { OneTimeLink } from "../protocol/accounts.ts";
import { audit } from "./accounts/audit.ts";
import { issueCode } from "./accounts/codes.ts";
import { issueToken } from "./accounts/credentials.ts";
import { type Account, createAccount, findAccount } from "./accounts/directory.ts";
import { readSetting } from "./events/settings.ts";
import { type HubWrite, openStore, type Store, type StoreOptions } from "./store.ts";
import { subjects } from "./subjects.ts";

const DEFAULT_URL = "http://127.0.0.1:7420";

/** Opens the hub's data for whoever can read its database, with the hub running or not. */
export async function withStore<T>(options: StoreOptions, work: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(subjects, options);
  return work(store).finally(() => store.database.close());
}

export function tokenFor(store: Store, handle: string): Promise<string> {
  return store.write(async (write) => {
    const person = await ensurePerson(write, handle);
    await audit(write, { action: "token.created", about: person.id, summary: `Made an API token for @${handle}` });
    return (await issueToken(write, person, "Made on the hub's machine")).token;
  });
}

export function signInLinkFor(store: Store, handle: string, publicUrl?: string): Promise<OneTimeLink> {
  return store.write(async (write) => {
    const person = await ensurePerson(write, handle);
    const url = publicUrl ?? (await readSetting(write.db, "public_url")) ?? DEFAULT_URL;
    await audit(write, { action: "link.created", about: person.id, summary: `Made a sign-in link for @${handle}` });
    return issueCode(write, url, { kind: "link", accountId: person.id });
  });
}

export async function ensurePerson(write: HubWrite, handle: string): Promise<Account> {
  const existing = await findAccount(write.db, handle);
  if (existing?.kind === "agent") throw new Error(`@${handle} is an agent. Name a person.`);
  if (existing) return existing;
  const person = await createAccount(write, { kind: "person", handle, name: handle });
  await audit(write, { action: "person.added", about: person.id, summary: `Added @${handle} as ${person.role}` });
  return person;
}
