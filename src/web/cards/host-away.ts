import { useQuery } from "@tanstack/react-query";
import type { Card } from "../../protocol/cards.ts";
import { agentsQuery } from "../connection/queries.ts";

/** What to say of a card whose host is offline, and has not been heard since the card was answered, if it was. */
export function useHostAway({ agent, state, closedAt }: Card): string | undefined {
  const { data: lastHeardAt } = useQuery({
    ...agentsQuery,
    enabled: agent !== null,
    staleTime: 60_000,
    select: (agents) => agents.find(({ id }) => id === agent?.id)?.lastHeardAt,
  });
  if (!agent || !lastHeardAt) return undefined;
  const outlook = "applies when it wakes, but not if it has to restart.";
  if (state === "open") return `The host of ${agent.name} is offline. An answer ${outlook}`;
  const mayBeUnheard = state === "answered" && (closedAt ?? "") > lastHeardAt;
  return mayBeUnheard ? `The host is offline. If it has missed this, it ${outlook}` : undefined;
}
