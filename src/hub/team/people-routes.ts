import { conflict, notFound } from "../../http/http-error.ts";
import { accountsApi } from "../../protocol/accounts.ts";
import { audit } from "../accounts/audit.ts";
import { issueCode } from "../accounts/codes.ts";
import { GRANTS } from "../accounts/credential-routes.ts";
import { type Account, asAuthor, everyPerson, loadAuthors, requireAccount } from "../accounts/directory.ts";
import { toPeople } from "../events/audience.ts";
import { type Route, route, wholeList } from "../route.ts";
import { now } from "../stamps.ts";
import { whoIsOnline } from "../streams/presence.ts";
import type { Db } from "../tables.ts";
import { removeAccount } from "./remove-account.ts";

export const peopleRoutes: Route[] = [
  route(accountsApi.listPeople, async ({ hub }) => {
    const [people, online] = await Promise.all([everyPerson(hub.db), whoIsOnline(hub.db)]);
    return wholeList(people.map((each) => ({ ...asAuthor(each), role: each.role, online: online.has(each.id) })));
  }),

  route(accountsApi.setRole, ({ hub, caller, params, body: { role } }) =>
    hub.write(async (write) => {
      const person = await requireAccount(write.db, params.handle, "person");
      if (role === person.role) return {};
      await keepAnAdmin(write.db, person);
      await write.db.updateTable("accounts").set({ role }).where("id", "=", person.id).execute();
      await write.db.deleteFrom("one_time_codes").where("created_by", "=", person.id).execute();
      await audit(write, {
        by: caller,
        about: person.id,
        action: "role.changed",
        summary: `Made @${person.handle} ${role}`,
      });
      await write.emit(toPeople, "accounts.changed", {});
      return {};
    }),
  ),

  route(accountsApi.removePerson, ({ hub, caller, params }) =>
    hub.write(async (write) => {
      const person = await requireAccount(write.db, params.handle, "person");
      await keepAnAdmin(write.db, person);
      await removeAccount(write, person.id);
      await audit(write, { by: caller, action: "person.removed", summary: `Removed @${person.handle}` });
      return {};
    }),
  ),

  route(
    accountsApi.createSignInLink,
    ({ hub, caller, params }) =>
      hub.write(async (write) => {
        const { id, handle } = await requireAccount(write.db, params.handle, "person");
        await audit(write, {
          by: caller,
          about: id,
          action: "link.created",
          summary: `Made a sign-in link for @${handle}`,
        });
        return issueCode(write, hub.publicUrl, { kind: "link", accountId: id, by: caller });
      }),
    GRANTS,
  ),

  route(
    accountsApi.invite,
    ({ hub, caller, body: { role, label, clientId } }) =>
      hub.write(async (write) => {
        await audit(write, {
          by: caller,
          action: "invitation.created",
          summary: `Invited ${label ?? "someone"} as ${role}`,
        });
        return issueCode(write, hub.publicUrl, { kind: "invitation", role, label, by: caller, clientId });
      }),
    GRANTS,
  ),

  route(accountsApi.listInvitations, async ({ hub }) => {
    const rows = await hub.db
      .selectFrom("one_time_codes")
      .selectAll()
      .where("kind", "=", "invitation")
      .where("expires_at", ">", now())
      .orderBy("expires_at", "desc")
      .execute();
    const author = await loadAuthors(
      hub.db,
      rows.map(({ created_by }) => created_by),
    );
    return wholeList(
      rows.map(({ id, role, label, created_by, expires_at }) => {
        return {
          id,
          role: role ?? "member",
          label: label ?? undefined,
          createdBy: created_by ? author(created_by) : null,
          expiresAt: expires_at,
        };
      }),
    );
  }),

  route(accountsApi.revokeInvitation, ({ hub, caller, params }) =>
    hub.write(async (write) => {
      const invitation = write.db
        .deleteFrom("one_time_codes")
        .where("id", "=", params.id)
        .where("kind", "=", "invitation");
      const withdrawn = await invitation.returning("label").executeTakeFirst();
      if (!withdrawn) throw notFound("invitation");
      const summary = withdrawn.label ? `Withdrew the invitation for ${withdrawn.label}` : "Withdrew an invitation";
      await audit(write, { by: caller, action: "invitation.revoked", summary });
      return {};
    }),
  ),
];

async function keepAnAdmin(db: Db, leaving: Account): Promise<void> {
  if ((await everyPerson(db)).some(({ id, role }) => role === "admin" && id !== leaving.id)) return;
  throw conflict("last_admin", `@${leaving.handle} is the only admin. Make someone else an admin first.`);
}
