import type { z } from "zod";
import type { pushApi } from "../../protocol/push.ts";
import { fromNow, now } from "../stamps.ts";
import type { Db } from "../tables.ts";

type Viewing = z.output<typeof pushApi.reportViewing.body>;

/**
 * A notification for a room on someone's screen is held, not dropped: the phone may just have been locked, with no
 * chance to say so. It is dropped here, when a page reports again and so shows that they were there to see it.
 */
export async function noteViewing(db: Db, account_id: string, viewing: Viewing, believedMs: number): Promise<void> {
  const { pageId: page_id, roomId: room_id, behindPanel } = viewing;
  await db
    .deleteFrom("push_viewers")
    .where((where) => where.and({ account_id, page_id }).or("until", "<", now()))
    .execute();
  if (room_id === null) return;
  await db
    .insertInto("push_viewers")
    .values({ account_id, page_id, room_id, until: fromNow(believedMs) })
    .execute();
  const devices = db.selectFrom("push_subscriptions").select("credential_id").where("account_id", "=", account_id);
  const held = db.deleteFrom("push_queue").where("room_id", "=", room_id).where("credential_id", "in", devices);
  await (behindPanel ? held.where("card_id", "is", null) : held).execute();
}
