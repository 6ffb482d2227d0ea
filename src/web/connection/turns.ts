import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { mergeParts, type Part } from "../../protocol/parts.ts";
import { type TurnSummary, turnsApi } from "../../protocol/turns.ts";
import { onHubEvent } from "./events.ts";
import { patch, queryClient } from "./queries.ts";
import { hub } from "./session.ts";

const SEQS_AT_ONCE = 200;

/** The turns around a stretch of messages. The range moves in strides, and starts early, since an answer can come late. */
export function turnsQuery(roomId: string, firstSeq: number, lastSeq: number | undefined) {
  const stride = (seq: number, by: number): number => Math.max(0, Math.floor(seq / SEQS_AT_ONCE) + by) * SEQS_AT_ONCE;
  const query = { from: stride(firstSeq, -1), to: lastSeq === undefined ? undefined : stride(lastSeq, 1) };
  return queryOptions({
    queryKey: ["turns", roomId, query],
    queryFn: async () => (await hub.call(turnsApi.listTurns, { params: { id: roomId }, query })).items,
    staleTime: Infinity,
    placeholderData: keepPreviousData,
  });
}

export function partsQuery(turnId: string) {
  return queryOptions({
    queryKey: ["parts", turnId],
    queryFn: async () => (await hub.call(turnsApi.listParts, { params: { id: turnId } })).items,
    staleTime: Infinity,
  });
}

onHubEvent("turn.updated", (turn) => {
  for (const { queryKey } of queryClient.getQueryCache().findAll({ queryKey: ["turns", turn.roomId] }))
    patch<TurnSummary[]>(queryKey, (turns) => [...turns.filter(({ id }) => id !== turn.id), turn]);
});
onHubEvent("turn.recorded", ({ turnId, parts }) =>
  patch<Part[]>(["parts", turnId], (known) => mergeParts(known, parts)),
);
