import { clsx } from "clsx";
import { SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import type { ContextUsage } from "../../protocol/agents.ts";

const NEARLY_FULL = 85;

export function percentUsed({ tokens, maxTokens }: ContextUsage): number {
  return Math.min(100, Math.round((100 * tokens) / (maxTokens || 1)));
}

/** A ring that fills with the context window. Before the first turn there is nothing to measure. */
export function ContextMeter({ context }: { context: ContextUsage | null }): ReactNode {
  if (!context) return <SlidersHorizontal className="size-5" />;
  const percent = percentUsed(context);
  return (
    <span
      role="img"
      aria-label={`Context ${percent}% full`}
      className="grid size-8 place-items-center *:[grid-area:1/1]"
    >
      <svg aria-hidden viewBox="0 0 32 32" fill="none" strokeWidth={2.5} className="-rotate-90">
        <circle cx={16} cy={16} r={14.5} className="stroke-line" />
        <circle
          cx={16}
          cy={16}
          r={14.5}
          pathLength={100}
          strokeDasharray={`${percent} 100`}
          strokeLinecap="round"
          className={clsx(percent < NEARLY_FULL ? "stroke-accent-ink" : "stroke-danger-ink")}
        />
      </svg>
      <span className="font-semibold text-[0.5625rem] tabular-nums">{percent}%</span>
    </span>
  );
}
