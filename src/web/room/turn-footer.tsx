import type { ReactNode } from "react";
import type { TurnSummary } from "../../protocol/turns.ts";
import { TurnActions } from "../review/turn-actions.tsx";
import { duration } from "../ui/duration.tsx";
import { Time } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";

/** The one line that ends a turn. Without `turn`, only the time of its last message is known. */
export function TurnFooter({ turn, at }: { turn: TurnSummary | undefined; at: string }): ReactNode {
  const { changed, startedAt, endedAt, costUsd, state } = turn ?? {};
  return (
    <footer className="flex w-full flex-wrap items-center gap-x-3 px-1 text-muted text-xs tabular-nums">
      {state === "undone" && <span className="font-medium text-ink">Undone</span>}
      {changed && changed.files > 0 && (
        <span>
          {counted(changed.files, "file")} changed <LineCounts {...changed} />
        </span>
      )}
      {startedAt && endedAt && <span>{duration(Date.parse(endedAt) - Date.parse(startedAt))}</span>}
      {Boolean(costUsd) && <span title="The runtime's estimate">{dollars(costUsd ?? 0)}</span>}
      <Time at={at} format="clock" className={changed?.files ? "max-sm:hidden" : undefined} />
      {turn && <TurnActions turn={turn} />}
    </footer>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="whitespace-nowrap">
      <span className="text-good-ink">+{added}</span> <span className="text-danger-ink">−{removed}</span>
    </span>
  );
}

function dollars(usd: number): string {
  return usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}
