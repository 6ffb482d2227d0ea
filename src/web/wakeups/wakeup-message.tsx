import { AlarmClock } from "lucide-react";
import type { ReactNode } from "react";
import type { Message } from "../../protocol/messages.ts";
import { useMe } from "../connection/queries.ts";
import { Time } from "../ui/time.tsx";

const LATE_MS = 2 * 60_000;

/** It stands across the room, on nobody's side: no one was typing. */
export function WakeupMessage({
  message,
  wakeup,
}: {
  message: Message;
  wakeup: NonNullable<Message["wakeup"]>;
}): ReactNode {
  const { author, text, createdAt } = message;
  const setBy = author.id === useMe().id ? "you" : author.name;
  const isLate = Date.parse(createdAt) - Date.parse(wakeup.dueAt) > LATE_MS;
  if (wakeup.pullRequest)
    return (
      <p className="px-4 pt-3 text-center text-muted text-xs">
        {text} · <Time at={createdAt} format="clock" />
      </p>
    );
  if (wakeup.job)
    return (
      <p className="px-4 pt-3 text-center text-muted text-xs">
        A background job of @{wakeup.agent} ended · <Time at={createdAt} format="clock" />
      </p>
    );
  return (
    <article
      aria-label={`Wakeup for @${wakeup.agent}`}
      className="mx-auto mt-4 flex w-fit max-w-full gap-2.5 rounded-2xl bg-sunken px-3.5 py-2.5 text-sm md:max-w-lg"
    >
      <AlarmClock className="mt-0.5 size-4 shrink-0 text-muted" />
      <div className="wrap-anywhere min-w-0">
        <p className="whitespace-pre-wrap">{text}</p>
        <p className="mt-0.5 text-muted text-xs">
          Wakeup for @{wakeup.agent}, set by <bdi>{setBy}</bdi> · {wakeup.when} · <Time at={createdAt} format="clock" />
          {isLate && (
            <>
              , due <Time at={wakeup.dueAt} format="whole" />
            </>
          )}
        </p>
      </div>
    </article>
  );
}
