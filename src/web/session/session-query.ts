import { queryOptions } from "@tanstack/react-query";
import { agentsApi } from "../../protocol/agents.ts";
import { onHubEvent } from "../connection/events.ts";
import { refetch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";

export function sessionQuery(roomId: string, handle: string) {
  return queryOptions({
    queryKey: ["session", roomId, handle],
    queryFn: () => hub.call(agentsApi.getSession, { params: { id: roomId, handle } }),
  });
}

onHubEvent("agent.updated", ({ roomId, status }) => refetch(sessionQuery(roomId, status.agent.handle).queryKey));
