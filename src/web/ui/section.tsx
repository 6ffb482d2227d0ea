import { clsx } from "clsx";
import type { ReactNode } from "react";

interface SectionProps {
  title: string;
  hint?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, hint, action, children }: SectionProps): ReactNode {
  return (
    <section className="flex min-w-0 flex-col gap-2">
      <div className="flex items-center justify-between gap-3">
        <h2 className="px-1 font-semibold text-muted text-sm">{title}</h2>
        {action}
      </div>
      {children}
      {hint && <p className="px-1 text-muted text-sm">{hint}</p>}
    </section>
  );
}

export const cardClass = "rounded-2xl border bg-surface";

/** A card of `Row`s. */
export function Rows({ children }: { children: ReactNode }): ReactNode {
  return <ul className={clsx(cardClass, "divide-y overflow-hidden")}>{children}</ul>;
}

interface RowProps {
  leading?: ReactNode;
  title: ReactNode;
  detail?: ReactNode;
  /** Controls, at the end of the row. */
  children?: ReactNode;
}

export const rowClass = "flex min-h-14 items-center gap-3 px-4 py-2 -outline-offset-2";

export function Row(props: RowProps): ReactNode {
  return (
    <li className={rowClass}>
      <RowContent {...props} />
    </li>
  );
}

/** For a row that is a link or a label: `<li><Link className={rowClass}><RowContent … /></Link></li>`. */
export function RowContent({ leading, title, detail, children }: RowProps): ReactNode {
  return (
    <>
      {leading}
      <span className="min-w-0 flex-1">
        <span className="wrap-anywhere flex flex-wrap items-center gap-x-2 font-medium">{title}</span>
        {detail && <span className="wrap-anywhere block text-muted text-sm">{detail}</span>}
      </span>
      {children}
    </>
  );
}
