import { clsx } from "clsx";
import { Ban, CircleCheck, CircleX, Hourglass } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Card } from "../../protocol/cards.ts";
import { useMe } from "../connection/queries.ts";
import { Facts } from "../ui/facts.tsx";
import { Time } from "../ui/time.tsx";
import { CardContents } from "./card-contents.tsx";
import { useHostAway } from "./host-away.ts";
import { outcome, subject } from "./outcome.ts";

function Mark({ card: { state, answer } }: { card: Card }): ReactNode {
  const size = "size-4 shrink-0";
  if (state === "open") return <Hourglass className={size} />;
  if (state !== "answered") return <Ban className={size} />;
  return answer?.decision === "deny" ? (
    <CircleX className={clsx(size, "text-danger-ink")} />
  ) : (
    <CircleCheck className={clsx(size, "text-good-ink")} />
  );
}

/** A card in one line: who, what and when. It unfolds for those who may see the rest. */
export function Receipt({ card }: { card: Card }): ReactNode {
  const me = useMe();
  const [unfolded, setUnfolded] = useState(false);
  const note = useHostAway(card) ?? card.reason;
  const line = (
    <>
      <Mark card={card} />
      <span className="min-w-0 flex-1">
        <span className="block truncate">
          <span className="font-medium text-ink">{outcome(card, me.id)}</span> · {subject(card)}
        </span>
        {note && <span className="block text-xs">{note}</span>}
      </span>
      <Time at={card.closedAt ?? card.createdAt} className="shrink-0 text-xs" />
    </>
  );
  const lineClass =
    "flex min-h-11 w-full items-center gap-2 rounded-xl px-3 py-1.5 text-left text-muted text-sm pointer-fine:min-h-9";
  return (
    <div className="min-w-0 rounded-xl border bg-surface/60">
      {card.details ? (
        <button type="button" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)} className={lineClass}>
          {line}
        </button>
      ) : (
        <p className={lineClass}>{line}</p>
      )}
      {unfolded && (
        <div className="flex flex-col gap-3 border-t p-3">
          <CardContents card={card} />
          {card.answer?.feedback && <Facts of={{ Note: card.answer.feedback }} />}
        </div>
      )}
    </div>
  );
}
