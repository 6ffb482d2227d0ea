import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Artifact } from "../../protocol/artifacts.ts";
import { AgentState } from "../chats/agent-state.tsx";
import { historyQuery } from "../connection/history.ts";
import { useRoom } from "../connection/rooms.ts";
import { Problem } from "../ui/states.tsx";
import { unmarked } from "../ui/words.ts";

const QUOTED_CHARACTERS = 500;

/** The board covers the conversation on a phone, so it says how the agent stands, and why a turn brought no move. */
export function AgentToMove({ artifact, agentId }: { artifact: Artifact; agentId: string }): ReactNode {
  const room = useRoom(artifact.roomId);
  const messages = useQuery(historyQuery(artifact.roomId)).data?.messages ?? [];
  const status = room?.agents.find(({ agent }) => agent.id === agentId);
  if (!room || !status) return <Problem error="The agent that plays this side is no longer in the room." />;
  const asked = messages.findLast(
    ({ artifactIds, mentions }) => artifactIds.includes(artifact.id) && mentions.includes(agentId),
  );
  const ending =
    asked && asked.createdAt >= artifact.lastChange.at
      ? messages.find(
          ({ replyTo, kind, author }) => replyTo?.id === asked.id && author.id === agentId && kind !== "text",
        )
      : undefined;
  const said = ending && unmarked(ending.text, ending.author).slice(0, QUOTED_CHARACTERS);
  if (ending)
    return (
      <Problem error={`${status.agent.name} did not move. ${ending.kind === "notice" ? said : `It said: ${said}`}`} />
    );
  return <AgentState room={room} status={status} named />;
}
