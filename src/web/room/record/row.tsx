import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

interface RowProps {
  icon: ReactNode;
  /** What stands at its right end. */
  facts?: ReactNode;
  /** Absent on a row that has nothing to open. */
  onToggle?(): void;
  open?: boolean;
  title?: string;
  /** Its label is a sentence, to be read whole. */
  wraps?: boolean;
  label: ReactNode;
  children?: ReactNode;
}

const lineClass =
  "flex min-h-7 w-full items-center gap-2 rounded-lg px-1 text-left text-[0.8125rem] text-muted *:first:size-3.5 *:first:shrink-0";

/** One quiet line, which opens in place. */
export function Row({ icon, facts, onToggle, open, title, wraps, label, children }: RowProps): ReactNode {
  const line = (
    <>
      {icon}
      <span title={title} className={clsx("min-w-0 flex-1", wraps ? "wrap-anywhere py-1" : "truncate")}>
        {label}
      </span>
      <span className="relative flex shrink-0 items-center gap-2 text-xs tabular-nums">{facts}</span>
      <ChevronRight className={clsx("size-3.5 shrink-0 opacity-60", open && "rotate-90", !onToggle && "invisible")} />
    </>
  );
  return (
    <li className="min-w-0">
      {onToggle ? (
        <button
          type="button"
          data-repeats
          aria-expanded={open}
          onClick={onToggle}
          className={clsx(lineClass, "pointer-coarse:min-h-11 hover:bg-ink/5")}
        >
          {line}
        </button>
      ) : (
        <p className={lineClass}>{line}</p>
      )}
      {open && onToggle && (
        <div className="mb-1.5 ml-2.5 flex min-w-0 flex-col gap-2 border-l py-0.5 pl-2.5 sm:pl-4">{children}</div>
      )}
    </li>
  );
}
