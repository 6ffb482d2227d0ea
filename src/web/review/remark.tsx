import type { ReactNode } from "react";

/** A line about a file, where its content would be. */
export function Remark({ children }: { children: ReactNode }): ReactNode {
  return <p className="wrap-anywhere bg-sunken px-3 py-2 text-muted text-sm">{children}</p>;
}
