import { queryOptions } from "@tanstack/react-query";
import { type Card, cardsApi } from "../../protocol/cards.ts";
import { onHubEvent } from "./events.ts";
import { patch } from "./queries.ts";
import { hub, session } from "./session.ts";

/** The cards that wait for me, oldest first. */
export const inboxQuery = queryOptions({
  queryKey: ["inbox"],
  queryFn: async () => (await hub.call(cardsApi.listCards, { query: { state: "open" } })).items,
  staleTime: Infinity,
});

onHubEvent("card.updated", (card) => {
  if (card.answerer.id !== session?.me.id) return;
  patch<Card[]>(inboxQuery.queryKey, (cards) =>
    [...cards.filter(({ id }) => id !== card.id), ...(card.state === "open" ? [card] : [])].sort((a, b) =>
      a.createdAt.localeCompare(b.createdAt),
    ),
  );
});
