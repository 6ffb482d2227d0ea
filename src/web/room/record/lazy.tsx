import { lazy, type ReactNode } from "react";
import { OrElse } from "../../ui/or-else.tsx";
import type { TurnRecordProps } from "./turn-record.tsx";

const LazyRecord = lazy(async () => ({ default: (await import("./turn-record.tsx")).TurnRecord }));
const LazyTasks = lazy(async () => ({ default: (await import("./turn-record.tsx")).PinnedTasks }));

/** A room of people loads none of this. What people said shows even if it cannot load. */
export function TurnRecord(props: TurnRecordProps): ReactNode {
  const { turn, trail, receipts, steers, drawSteer } = props;
  if ((turn?.readable ?? "none") === "none" && trail.length === 0 && !receipts) return null;
  return (
    <OrElse
      plain={steers?.map((message) => (
        <div key={message.id} className="w-full">
          {drawSteer(message)}
        </div>
      ))}
    >
      <LazyRecord {...props} />
    </OrElse>
  );
}

export function PinnedTasks(props: { turnId: string; makeRoom: boolean }): ReactNode {
  return (
    <OrElse plain={null}>
      <LazyTasks {...props} />
    </OrElse>
  );
}
