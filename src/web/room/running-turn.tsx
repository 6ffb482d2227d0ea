import { type ReactNode, useDeferredValue } from "react";
import type { AgentStatus } from "../../protocol/agents.ts";
import type { Room } from "../../protocol/rooms.ts";
import { useLiveSteps } from "../connection/live-turns.ts";
import { useMe } from "../connection/queries.ts";
import { mayRun, runCommand } from "../session/commands.ts";
import { Elapsed } from "../ui/duration.tsx";
import { counted } from "../ui/words.ts";
import { Lane } from "./bubble.tsx";
import { drawSteer } from "./message.tsx";
import { TurnRecord } from "./record/lazy.tsx";
import type { OfTurn } from "./rows.ts";

export function RunningTurn(props: OfTurn & { room: Room; inGroup: boolean; status: AgentStatus }): ReactNode {
  const { room, inGroup, status } = props;
  const { agent, turn, state, queued } = status;
  const me = useMe();
  const isRecorded = (props.turn?.readable ?? "none") !== "none";
  const steps = useDeferredValue(useLiveSteps(room.id, agent.id, isRecorded ? undefined : turn?.id));
  const offline = state === "offline";
  // With no turn running, the first in the queue is about to start and is not worth a line.
  const waiting = turn || offline ? queued : queued - 1;
  // A message that waits says so itself, and can be withdrawn there.
  const showsQueue = waiting > (offline ? 0 : 1);
  if (state === "waiting" && !isRecorded && steps.length === 0 && !props.receipts && !showsQueue) return null;
  return (
    <Lane wide inGroup={inGroup} speaker={agent} className="pt-3">
      {turn && <TurnRecord {...props} turnId={turn.id} trail={steps} drawSteer={drawSteer} live={!offline} />}
      {state === "working" && <AtWork name={agent.name} since={props.turn?.startedAt} />}
      {showsQueue && (
        <p className="flex flex-wrap items-center gap-x-2 pl-2 text-[0.8125rem] text-muted">
          {offline
            ? `${agent.name} is offline. ${counted(waiting, "message")} will run when it is back.`
            : `${counted(waiting, "more message")} queued.`}
          {mayRun("stop_and_clear", status, me.id) && (
            <button
              type="button"
              onClick={() => runCommand(room.id, status, "stop_and_clear")}
              className="font-medium text-accent-ink pointer-coarse:min-h-11"
            >
              {turn ? "Stop & clear queue" : "Clear queue"}
            </button>
          )}
        </p>
      )}
    </Lane>
  );
}

function AtWork({ name, since }: { name: string; since: string | null | undefined }): ReactNode {
  return (
    <p className="flex h-6 items-center gap-2 px-1 text-muted text-xs">
      <span role="img" aria-label={`${name} is thinking`} className="flex gap-0.5">
        {[0, 200, 400].map((delay) => (
          <span
            key={delay}
            style={{ animationDelay: `${delay}ms` }}
            className="size-1 rounded-full bg-accent-ink [animation-duration:1.2s] motion-safe:animate-pulse"
          />
        ))}
      </span>
      {since && <Elapsed since={since} />}
    </p>
  );
}
