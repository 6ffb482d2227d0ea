import { clsx } from "clsx";
import type { ReactNode } from "react";
import { revealed } from "./words.ts";

/** Text that someone is about to act on. It wraps, so that no part of it is out of sight. */
export function Verbatim({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <pre
      className={clsx(
        "wrap-anywhere whitespace-pre-wrap rounded-xl bg-sunken px-3 py-2.5 text-[0.8125rem] leading-5",
        className,
      )}
    >
      {revealed(text)}
    </pre>
  );
}
