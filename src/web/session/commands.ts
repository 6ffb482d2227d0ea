import { type AgentCommand, type AgentStatus, agentsApi } from "../../protocol/agents.ts";
import { hub } from "../connection/session.ts";
import { toast } from "../ui/toast.tsx";

type Control = Exclude<AgentCommand, "session_info">;

/** Whether to offer a command. The hub decides whether it runs. */
export function mayRun(command: Control, { mode, ownerId, turn, queuedBy = [] }: AgentStatus, myId: string): boolean {
  if (mode === "channel") return false;
  if (ownerId === myId) return true;
  if (command === "stop") return turn ? turn.starterId === myId : queuedBy.includes(myId);
  return command === "stop_and_clear";
}

/** Whether Stop would end a running turn or, with none running, drop one that is about to start. */
export function canStop(status: AgentStatus, myId: string): boolean {
  return (status.turn !== null || status.queued > 0) && mayRun("stop", status, myId);
}

export async function runCommand(roomId: string, { agent }: AgentStatus, command: Control): Promise<void> {
  await hub.call(agentsApi.command, { params: { id: roomId, handle: agent.handle }, body: { command } }).catch(toast);
}
