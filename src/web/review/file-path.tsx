import type { ReactNode } from "react";
import { revealed } from "../ui/words.ts";

/** A file's name, over its folder. */
export function FilePath({ path, note }: { path: string; note?: ReactNode }): ReactNode {
  const cut = path.slice(0, -1).lastIndexOf("/") + 1;
  return (
    <span className="min-w-0 flex-1 leading-tight">
      <span className="wrap-anywhere block font-medium text-sm">{revealed(path.slice(cut))}</span>{" "}
      <span className="wrap-anywhere block text-muted text-xs">
        {revealed(path.slice(0, cut))}
        {cut > 0 && note && " · "}
        {note}
      </span>
    </span>
  );
}
