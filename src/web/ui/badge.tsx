import { clsx } from "clsx";
import type { ReactNode } from "react";

const TONES = {
  neutral: "bg-sunken text-muted",
  accent: "bg-accent-soft text-accent-ink",
  attention: "bg-attention-soft text-attention-ink",
  good: "bg-good-soft text-good-ink",
  danger: "bg-danger-soft text-danger-ink",
};

export type Tone = keyof typeof TONES;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex shrink-0 items-center gap-1 whitespace-nowrap rounded-md px-1.5 py-0.5 font-medium text-xs",
        TONES[tone],
      )}
    >
      {children}
    </span>
  );
}

const FILLS = {
  neutral: "bg-muted text-surface",
  accent: "bg-accent text-white",
  attention: "bg-attention text-black",
};

interface CountProps {
  count: number;
  /** Read out after the number. */
  of: string;
  tone?: keyof typeof FILLS;
  className?: string;
}

export function Count({ count, of, tone = "accent", className }: CountProps): ReactNode {
  if (count === 0) return null;
  return (
    <span
      className={clsx(
        "inline-grid h-5 min-w-5 shrink-0 place-items-center rounded-full px-1.5 font-semibold text-xs tabular-nums",
        FILLS[tone],
        className,
      )}
    >
      {count > 99 ? "99+" : count}
      <span className="sr-only"> {of}</span>
    </span>
  );
}
