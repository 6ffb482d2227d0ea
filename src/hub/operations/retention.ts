import { fromNow, now } from "../stamps.ts";
import type { Db } from "../tables.ts";

const DAY_MS = 24 * 3600_000;
const AUDIT_KEPT_MS = 400 * DAY_MS;
const UNANSWERED_REQUESTS_KEPT_MS = 7 * DAY_MS;

/** Drops what would otherwise pile up with no one's asking. Nothing that a person wrote is touched. */
export async function dropWhatHasExpired(db: Db): Promise<void> {
  await db.deleteFrom("one_time_codes").where("expires_at", "<", now()).execute();
  await db.deleteFrom("audit").where("at", "<", fromNow(-AUDIT_KEPT_MS)).execute();
  // Strangers can send these.
  await db
    .deleteFrom("cards")
    .where("state", "=", "expired")
    .where("expires_at", "<", fromNow(-UNANSWERED_REQUESTS_KEPT_MS))
    .where("id", "in", db.selectFrom("access_requests").select("card_id"))
    .execute();
  await db
    .deleteFrom("access_requests")
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("cards").select("id").whereRef("id", "=", "card_id"))),
    )
    .execute();
}
