import { accountsApi } from "../../protocol/accounts.ts";
import { pageOf, type Route, route } from "../route.ts";
import { now } from "../stamps.ts";
import type { HubWrite } from "../store.ts";
import { loadAuthors } from "./directory.ts";

interface AuditRecord {
  /** Absent for a command run on the hub's own machine. */
  by?: { id: string };
  /** The person whose access or agent it concerns, who can read the entry too. */
  about?: string | null;
  action: string;
  /** Admins read this, so it holds nothing that a card keeps private. */
  summary: string;
}

export async function audit(
  { db }: Pick<HubWrite, "db">,
  { by, about = null, action, summary }: AuditRecord,
): Promise<void> {
  await db
    .insertInto("audit")
    .values({ at: now(), actor_id: by?.id ?? null, about_id: about, action, summary })
    .execute();
}

export const auditRoute: Route = route(accountsApi.listAudit, async ({ hub, caller, query }) => {
  let entries = hub.db
    .selectFrom("audit")
    .selectAll()
    .orderBy("id", "desc")
    .limit(query.limit + 1);
  if (query.before !== undefined) entries = entries.where("id", "<", query.before);
  if (caller.role !== "admin")
    entries = entries.where((w) => w("actor_id", "=", caller.id).or("about_id", "=", caller.id));
  const { rows, next } = pageOf(await entries.execute(), query.limit, ({ id }) => id);
  const author = await loadAuthors(
    hub.db,
    rows.map(({ actor_id }) => actor_id),
  );
  const items = rows.map(({ id, at, actor_id, action, summary }) => {
    return { id: String(id), at, actor: actor_id ? author(actor_id) : null, action, summary };
  });
  return { items, next };
});
