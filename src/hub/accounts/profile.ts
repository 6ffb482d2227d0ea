import { conflict } from "../../http/http-error.ts";
import { accountsApi, type Me } from "../../protocol/accounts.ts";
import { toPeople } from "../events/audience.ts";
import { type Route, route } from "../route.ts";
import type { Db } from "../tables.ts";
import { accountById, asAuthor } from "./directory.ts";

export async function profileOf(db: Db, accountId: string): Promise<Me> {
  const account = await accountById(db, accountId);
  const owner = account.owner_id ? asAuthor(await accountById(db, account.owner_id)) : null;
  return { ...asAuthor(account), role: account.role, phone: account.phone, owner };
}

export const profileRoutes: Route[] = [
  route(accountsApi.me, ({ hub, caller }) => profileOf(hub.db, caller.id)),

  route(
    accountsApi.updateProfile,
    ({ hub, caller, body: { name = caller.name, phone } }) =>
      hub.write(async ({ db, emit }) => {
        const holder =
          phone && (await db.selectFrom("accounts").select("id").where("phone", "=", phone).executeTakeFirst());
        if (holder && holder.id !== caller.id) throw conflict("phone_taken", "Another profile has that phone number.");
        await db.updateTable("accounts").set({ name, phone }).where("id", "=", caller.id).execute();
        await emit(toPeople, "accounts.changed", {});
        return profileOf(db, caller.id);
      }),
    { name: "profile changes", count: 30, seconds: 60 },
  ),
];
