import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { createContext, type ReactNode, use } from "react";
import type { AgentStatus } from "../../protocol/agents.ts";
import { useMe } from "../connection/queries.ts";
import { roomsQuery } from "../connection/rooms.ts";

/** The agent whose words or steps are being shown. */
export const SaidBy = createContext<{ roomId: string; agentId: string } | undefined>(undefined);

export function useAgentIn(roomId: string | undefined, agentId: string | undefined): AgentStatus | undefined {
  const { data } = useQuery({
    ...roomsQuery,
    enabled: false,
    select: (rooms) => rooms.find(({ id }) => id === roomId)?.agents.find(({ agent }) => agent.id === agentId),
  });
  return data;
}

interface FileLinkProps {
  to: { path: string; line?: number } | undefined;
  className?: string;
  children: ReactNode;
  /** What anyone but the agent's owner sees. */
  otherwise?: ReactNode;
}

/** Opens a file that an agent named. */
export function FileLink({ to, children, otherwise = children, className }: FileLinkProps): ReactNode {
  const said = use(SaidBy);
  return to && said ? (
    <ToFile roomId={said.roomId} agentId={said.agentId} {...{ to, otherwise, className }}>
      {children}
    </ToFile>
  ) : (
    otherwise
  );
}

function ToFile({
  roomId,
  agentId,
  to,
  otherwise,
  ...link
}: FileLinkProps & { roomId: string; agentId: string }): ReactNode {
  const status = useAgentIn(roomId, agentId);
  if (status?.ownerId !== useMe().id || status.mode !== "host") return otherwise;
  return (
    <Link
      to="/rooms/$roomId/agents/$handle/files"
      params={{ roomId, handle: status.agent.handle }}
      search={to}
      {...link}
    />
  );
}
