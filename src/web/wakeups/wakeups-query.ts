import { queryOptions } from "@tanstack/react-query";
import { wakeupsApi } from "../../protocol/wakeups.ts";
import { onHubEvent } from "../connection/events.ts";
import { refetch } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";

export function wakeupsQuery(roomId: string, handle: string) {
  return queryOptions({
    queryKey: ["wakeups", roomId, handle],
    queryFn: async () => (await hub.call(wakeupsApi.listWakeups, { params: { id: roomId, handle } })).items,
  });
}

onHubEvent("wakeups.changed", ({ roomId }) => refetch(["wakeups", roomId]));
