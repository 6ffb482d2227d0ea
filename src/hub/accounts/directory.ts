import type { Selectable } from "kysely";
import { conflict, HttpError } from "../../http/http-error.ts";
import type { Author, Role } from "../../protocol/accounts.ts";
import { toPeople } from "../events/audience.ts";
import { newId, now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import type { Db } from "../tables.ts";
import type { AccountTables } from "./tables.ts";

export type Account = Selectable<AccountTables["accounts"]>;

export function asAuthor({ id, handle, kind, name }: Author): Author {
  return { id, handle, kind, name };
}

/** Someone who has not been removed. */
export function findAccount(db: Db, handle: string): Promise<Account | undefined> {
  const wanted = handle.replace(/^@/, "").toLowerCase();
  return db
    .selectFrom("accounts")
    .selectAll()
    .where("handle", "=", wanted)
    .where("removed_at", "is", null)
    .executeTakeFirst();
}

export async function requireAccount(db: Db, handle: string, kind?: Account["kind"]): Promise<Account> {
  const account = await findAccount(db, handle);
  if (account && (!kind || account.kind === kind)) return account;
  throw new HttpError(404, "not_found", `There is no ${kind ?? "person or agent"} called @${handle} here.`);
}

export function accountById(db: Db, id: string): Promise<Account> {
  return db.selectFrom("accounts").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
}

/** Looks many up at once, removed ones included. The function it returns knows only those ids. */
export async function loadAuthors(db: Db, ids: Iterable<string | null | undefined>): Promise<(id: string) => Author> {
  const wanted = [...new Set(ids)].filter((id) => typeof id === "string");
  const query = db.selectFrom("accounts").select(["id", "handle", "kind", "name"]).where("id", "in", wanted);
  const authors = new Map((wanted.length > 0 ? await query.execute() : []).map((row) => [row.id, row]));
  return (id) => {
    const author = authors.get(id);
    if (!author) throw new Error(`The account ${id} was not loaded.`);
    return author;
  };
}

export function everyPerson(db: Db): Promise<Account[]> {
  return db
    .selectFrom("accounts")
    .selectAll()
    .where("kind", "=", "person")
    .where("removed_at", "is", null)
    .orderBy("created_at")
    .execute();
}

export async function hasPeople(db: Db): Promise<boolean> {
  return (await db.selectFrom("accounts").select("id").limit(1).executeTakeFirst()) !== undefined;
}

/** Removed accounts too. */
export function holderOf(db: Db, handle: string): Promise<Account | undefined> {
  return db.selectFrom("accounts").selectAll().where("handle", "=", handle).executeTakeFirst();
}

/** The handle itself if nobody has ever had it, or else the first free one of `handle-2`, `handle-3`… */
export async function freeHandle(db: Db, handle: string): Promise<string> {
  let free = handle;
  for (let n = 2; await holderOf(db, free); n++) free = `${handle.slice(0, 27)}-${n}`;
  return free;
}

/** `how` says where another one is given, as in "with --handle". */
export async function requireFreeHandle(db: Db, handle: string, how = "handle"): Promise<void> {
  const holder = await holderOf(db, handle);
  if (!holder) return;
  const why = holder.removed_at ? "was removed, and a handle is never given out again" : "is taken";
  throw conflict("handle_taken", `@${handle} ${why}. Choose another ${how}, such as ${await freeHandle(db, handle)}.`);
}

/** The first person on a hub is its admin. */
export async function createAccount(
  write: HubWrite,
  fields: Pick<Account, "kind" | "handle" | "name"> & { role?: Role; description?: string; ownerId?: string },
): Promise<Account> {
  const { kind, handle, name } = fields;
  await requireFreeHandle(write.db, handle);
  const account: Account = {
    id: newId(kind),
    kind,
    handle,
    name,
    description: fields.description ?? "",
    role: (await hasPeople(write.db)) ? (fields.role ?? "member") : "admin",
    phone: null,
    owner_id: fields.ownerId ?? null,
    created_at: now(),
    removed_at: null,
  };
  await write.db.insertInto("accounts").values(account).execute();
  await write.emit(toPeople, "accounts.changed", {});
  return account;
}
