import { useEffect, useState } from "react";
import { type AgentCommand, type AgentStatus, agentsApi } from "../../protocol/agents.ts";
import { useMe } from "../connection/queries.ts";
import { hub, session } from "../connection/session.ts";
import { toast } from "../ui/toast.tsx";

type Control = Exclude<AgentCommand, "session_info">;

const REST_MS = 700;

/** Whether to offer a command. The hub decides whether it runs. */
export function mayRun(command: Control, { mode, ownerId, turn, queuedBy = [] }: AgentStatus, myId: string): boolean {
  if (mode === "channel") return false;
  if (ownerId === myId) return true;
  if (command === "stop") return turn ? turn.starterId === myId : queuedBy.includes(myId);
  return command === "stop_and_clear";
}

/** The turn that my Stop is for: the running one or, with none running, the next of those that I may drop. */
function turnToStop(status: AgentStatus, myId: string): string | undefined {
  if (!mayRun("stop", status, myId)) return undefined;
  return (status.turn ?? status.upNext?.find(({ starterId }) => myId === status.ownerId || myId === starterId))?.id;
}

export async function runCommand(roomId: string, status: AgentStatus, command: Control): Promise<void> {
  const turnId = command === "stop" ? turnToStop(status, session?.me.id ?? "") : undefined;
  if (command === "stop" && !turnId) return toast("There is nothing to stop.");
  const params = { id: roomId, handle: status.agent.handle };
  await hub.call(agentsApi.command, { params, body: { command, turnId } }).catch(toast);
}

/** For a Stop button, if there is anything to stop. It rests a moment when another turn takes its target's place. */
export function useStop(roomId: string, agents: AgentStatus[]): { disabled: boolean; onClick(): void } | undefined {
  const me = useMe();
  const stoppable = agents.filter((each) => turnToStop(each, me.id));
  const target = stoppable.map((each) => turnToStop(each, me.id)).join();
  const [settled, setSettled] = useState(target);
  useEffect(() => {
    const timer = setTimeout(setSettled, settled ? REST_MS : 0, target);
    return () => clearTimeout(timer);
  }, [target, settled]);
  if (!target) return undefined;
  const onClick = (): void => void Promise.all(stoppable.map((each) => runCommand(roomId, each, "stop")));
  return { disabled: settled !== "" && settled !== target, onClick };
}
