import { Link } from "@tanstack/react-router";
import { lazy, type ReactNode, useState } from "react";
import type { TurnSummary } from "../../protocol/turns.ts";
import { useMe } from "../connection/queries.ts";
import { OrElse } from "../ui/or-else.tsx";
import { useAgentIn } from "./file-links.tsx";

const UndoSheet = lazy(() => import("./undo-sheet.tsx"));

const actionClass = "-my-2 inline-flex min-h-11 items-center px-1 font-medium text-accent-ink pointer-fine:min-h-9";

/** Review and Undo, for the line that ends a turn. */
export function TurnActions({ turn }: { turn: TurnSummary }): ReactNode {
  const { roomId, agentId, changed, readable, state } = turn;
  const status = useAgentIn(roomId, agentId);
  const isOwner = status?.ownerId === useMe().id;
  const [asking, setAsking] = useState<"undo" | "redo">();
  if (status?.mode !== "host" || state === "running" || readable === "none") return null;
  return (
    <span className="flex gap-2">
      {changed.files > 0 && readable === "details" && (
        <Link
          to="/rooms/$roomId/agents/$handle/diff"
          params={{ roomId, handle: status.agent.handle }}
          search={{ scope: turn.id }}
          className={actionClass}
        >
          Review
        </Link>
      )}
      {isOwner && (
        <button type="button" className={actionClass} onClick={() => setAsking(state === "undone" ? "redo" : "undo")}>
          {state === "undone" ? "Redo" : "Undo"}
        </button>
      )}
      <OrElse plain={null}>
        {asking && <UndoSheet turn={turn} redo={asking === "redo"} onClose={() => setAsking(undefined)} />}
      </OrElse>
    </span>
  );
}
