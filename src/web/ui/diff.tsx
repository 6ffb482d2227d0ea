import { lazy, type ReactNode } from "react";
import { OrElse } from "./or-else.tsx";
import { Verbatim } from "./verbatim.tsx";

const ColouredDiff = lazy(() => import("./coloured-diff.tsx"));

/** A unified diff. `path` names the file of a patch that has only one. */
export function Diff({ patch, path }: { patch: string; path?: string }): ReactNode {
  return (
    <OrElse plain={<Verbatim text={patch} />}>
      <ColouredDiff patch={patch} path={path} />
    </OrElse>
  );
}
