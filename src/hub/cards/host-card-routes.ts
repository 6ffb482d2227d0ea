import { conflict, notFound } from "../../http/http-error.ts";
import { hostApi } from "../../protocol/host.ts";
import { accountById } from "../accounts/directory.ts";
import { requireMember } from "../rooms/membership.ts";
import { type Route, repeated, route } from "../route.ts";
import type { Db } from "../tables.ts";
import { asCard, cardRow } from "./card-view.ts";
import { cancelCards, openCard } from "./cards.ts";

export const hostCardRoutes: Route[] = [
  route(hostApi.openCard, ({ hub, caller, body, http }) =>
    hub.write(async (write) => {
      const { db } = write;
      const { clientId, roomId, turnId, summary, details } = body;
      const first = await db
        .selectFrom("cards")
        .selectAll()
        .where("agent_id", "=", caller.id)
        .where("client_id", "=", clientId)
        .executeTakeFirst();
      if (first) return repeated(http, await asCard(db, first));
      await requireMember(db, roomId, caller.id);
      const ownerId = caller.ownerId ?? "";
      const starter =
        turnId === undefined ? undefined : await accountById(db, await starterOf(db, turnId, caller.id, roomId));
      const answererId = body.answerer === "starter" && starter?.kind === "person" ? starter.id : ownerId;
      const from = { roomId, agentId: caller.id, ownerId, turnId, starterId: starter?.id };
      return openCard(write, {
        clientId,
        answererId,
        summary,
        details,
        from,
        lifetimeMs: body.expiresInSeconds * 1000,
      });
    }),
  ),

  route(hostApi.cancelCard, ({ hub, caller, params: { id }, body }) =>
    hub.write(async (write) => {
      const row = await cardRow(write.db, id);
      if (row?.agent_id !== caller.id) throw notFound("card");
      return (await cancelCards(write, { id }, body.reason))[0] ?? asCard(write.db, row);
    }),
  ),
];

async function starterOf(db: Db, id: string, agent_id: string, room_id: string): Promise<string> {
  const running = await db
    .selectFrom("turns")
    .select("starter_id")
    .where((where) => where.and({ id, agent_id, room_id, state: "running", stop_requested: 0 }))
    .executeTakeFirst();
  if (!running) throw conflict("turn_over", "That turn has ended or been stopped.");
  return running.starter_id;
}
