import type { Hub } from "../hub.ts";
import { now } from "../stamps.ts";
import type { Subject } from "../subject.ts";
import { every } from "../timed-job.ts";
import { cardRoutes } from "./card-routes.ts";
import { closeCards } from "./cards.ts";
import { hostCardRoutes } from "./host-card-routes.ts";
import { migrations } from "./tables.ts";

export const cards: Subject = {
  migrations,
  routes: [...cardRoutes, ...hostCardRoutes],
  start: (hub) => every(hub.timing.sweepMs, hub.log, () => expireCards(hub)),
};

async function expireCards(hub: Hub): Promise<void> {
  const due = await hub.db
    .selectFrom("cards")
    .select("id")
    .where("state", "=", "open")
    .where("expires_at", "<=", now())
    .execute();
  const closing = { state: "expired", reason: "Nobody answered in time." } as const;
  await Promise.all(due.map(({ id }) => hub.write((write) => closeCards(write, { id }, closing))));
}
