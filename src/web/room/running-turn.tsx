import { type ReactNode, useDeferredValue } from "react";
import type { AgentStatus } from "../../protocol/agents.ts";
import type { Card } from "../../protocol/cards.ts";
import type { Room } from "../../protocol/rooms.ts";
import { useLiveSteps } from "../connection/live-turns.ts";
import { useMe } from "../connection/queries.ts";
import { mayRun, runCommand } from "../session/commands.ts";
import { counted } from "../ui/words.ts";
import { Bubble, Lane } from "./bubble.tsx";
import { Steps } from "./steps.tsx";

export function RunningTurn({
  room,
  inGroup,
  status,
  receipts,
}: {
  room: Room;
  inGroup: boolean;
  status: AgentStatus;
  receipts: Card[] | undefined;
}): ReactNode {
  const { agent, turn, state, queued } = status;
  const me = useMe();
  const steps = useDeferredValue(useLiveSteps(room.id, agent.id, turn?.id));
  const offline = state === "offline";
  // With no turn running, the first in the queue is about to start and is not worth a line.
  const waiting = turn || offline ? queued : queued - 1;
  if (state === "waiting" && steps.length === 0 && !receipts && waiting <= 0) return null;
  return (
    <Lane inGroup={inGroup} speaker={agent} className="pt-3">
      <Steps steps={steps} receipts={receipts} live={!offline} />
      {state === "working" && steps.at(-1)?.kind !== "text" && <Thinking name={agent.name} />}
      {waiting > 0 && (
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

function Thinking({ name }: { name: string }): ReactNode {
  return (
    <Bubble>
      <span role="img" aria-label={`${name} is thinking`} className="flex h-5.5 items-center gap-1">
        {[0, 200, 400].map((delay) => (
          <span
            key={delay}
            style={{ animationDelay: `${delay}ms` }}
            className="size-1.5 rounded-full bg-muted [animation-duration:1.2s] motion-safe:animate-pulse"
          />
        ))}
      </span>
    </Bubble>
  );
}
