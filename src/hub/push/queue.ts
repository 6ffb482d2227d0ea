import type { Selectable } from "kysely";
import type { Hub } from "../hub.ts";
import { fromNow, now } from "../stamps.ts";
import type { Db } from "../tables.ts";
import { every } from "../timed-job.ts";
import { deliver, record, type Subscription } from "./deliver.ts";
import type { PushTables } from "./tables.ts";

type Queued = Selectable<PushTables["push_queue"]> & Subscription;

const MAX_IN_FLIGHT = 100;

/** Sends what is due, until stopped. A slow push service holds up no other. */
export function startSending(hub: Hub): () => Promise<void> {
  const inFlight = new Set<Promise<unknown>>();
  const stopLooking = every(hub.timing.pushSweepMs, hub.log, async () => {
    if ((await due(hub.db, 1)).length === 0) return;
    for (const queued of await hub.write(({ db }) =>
      claim(db, MAX_IN_FLIGHT - inFlight.size, hub.timing.pushClaimMs),
    )) {
      const sending = send(hub, queued)
        .catch((err: unknown) => hub.log.error({ err }, "Could not send a notification, and will try again"))
        .finally(() => inFlight.delete(sending));
      inFlight.add(sending);
    }
  });
  return async () => {
    await stopLooking();
    await Promise.all(inFlight);
  };
}

/** What should go out now: not what is waiting to be tried again, nor what is for a room on its person's screen. */
function due(db: Db, limit: number): Promise<Queued[]> {
  return db
    .selectFrom("push_queue as queued")
    .innerJoin("push_subscriptions as device", "device.credential_id", "queued.credential_id")
    .leftJoin("push_viewers as viewer", (join) =>
      join
        .onRef("viewer.account_id", "=", "device.account_id")
        .onRef("viewer.room_id", "=", "queued.room_id")
        .on("viewer.until", ">", now()),
    )
    .selectAll("device")
    .selectAll("queued")
    .where("due_at", "<=", now())
    .where("viewer.page_id", "is", null)
    .orderBy("queued.id")
    .limit(limit)
    .execute();
}

/** Writes never overlap, so no two processes claim the same notification. */
async function claim(db: Db, limit: number, claimMs: number): Promise<Queued[]> {
  const claimed = await due(db, limit);
  const ids = claimed.map(({ id }) => id);
  const taken = { due_at: fromNow(claimMs) };
  if (ids.length > 0) await db.updateTable("push_queue").set(taken).where("id", "in", ids).execute();
  return claimed;
}

async function send(hub: Hub, queued: Queued): Promise<void> {
  const { id, attempts, expires_at } = queued;
  const { pushFirstRetryMs, pushLongestRetryMs } = hub.timing;
  const isNews = await isStillNews(hub.db, queued);
  const outcome = isNews ? await deliver(hub, queued, JSON.parse(queued.notification), expires_at) : undefined;
  await hub.write(async (write) => {
    if (outcome?.kind === "try-later") {
      const due_at = fromNow(Math.min(Math.max(outcome.waitMs, pushFirstRetryMs * 2 ** attempts), pushLongestRetryMs));
      const retry = { due_at, attempts: attempts + 1 };
      await write.db.updateTable("push_queue").set(retry).where("id", "=", id).execute();
    } else await write.db.deleteFrom("push_queue").where("id", "=", id).execute();
    if (outcome) await record(write, queued, outcome);
  });
}

async function isStillNews(db: Db, queued: Queued): Promise<boolean> {
  const { card_id: cardId, seq } = queued;
  if (queued.expires_at <= now()) return false;
  if (cardId !== null) {
    return (await db.selectFrom("cards").select("state").where("id", "=", cardId).executeTakeFirst())?.state === "open";
  }
  if (seq === null) return true;
  const member = await db
    .selectFrom("members")
    .select(["read_seq", "muted"])
    .where("room_id", "=", queued.room_id)
    .where("account_id", "=", queued.account_id)
    .executeTakeFirst();
  return member?.muted === 0 && member.read_seq < seq;
}
