import { clsx } from "clsx";
import { lazy, type ReactNode, useMemo, useState } from "react";
import { Button } from "./button.tsx";
import { type DiffFile, type DiffLine, diffFiles } from "./diff-files.ts";
import { OrElse } from "./or-else.tsx";
import { Verbatim } from "./verbatim.tsx";
import { counted, revealed } from "./words.ts";

const Highlighted = lazy(() => import("./highlighted.tsx"));

const FIRST_LINES = 200;
const MORE_LINES = 2_000;

const LOOKS = {
  added: { sign: "+", style: "bg-good-soft" },
  removed: { sign: "−", style: "bg-danger-soft" },
  same: { sign: "", style: "" },
  note: { sign: "", style: "bg-sunken text-muted" },
};

export default function ColouredDiff({ patch, path }: { patch: string; path?: string }): ReactNode {
  const files = useMemo(() => diffFiles(patch), [patch]);
  if (!files) return <Verbatim text={[path, patch].filter(Boolean).join("\n")} />;
  return (
    <div className="flex min-w-0 flex-col gap-3">
      {files.map((file) => (
        <FileDiff key={file.path} {...file} path={path ?? file.path} />
      ))}
    </div>
  );
}

function FileDiff({ path, lines }: DiffFile): ReactNode {
  const [shown, setShown] = useState(FIRST_LINES);
  const count = (kind: DiffLine["kind"]): number => lines.filter((line) => line.kind === kind).length;
  return (
    <div className="overflow-hidden rounded-xl border bg-surface font-mono text-xs leading-5">
      <div className="flex gap-2 border-b bg-sunken px-3 py-1.5">
        <span className="wrap-anywhere flex-1 font-semibold">{revealed(path)}</span>
        <span className="text-good-ink">+{count("added")}</span>
        <span className="text-danger-ink">−{count("removed")}</span>
      </div>
      {lines.slice(0, shown).map(({ kind, number, text }, index) => (
        <div key={index} className={clsx("flex pr-2", LOOKS[kind].style)}>
          <span className="min-w-8 shrink-0 select-none pl-1 text-right text-muted">{number}</span>
          <span className="w-5 shrink-0 select-none text-center">{LOOKS[kind].sign}</span>
          <span className="wrap-anywhere min-w-0 whitespace-pre-wrap [tab-size:2]">
            <OrElse plain={revealed(text)}>
              <Highlighted code={revealed(text)} language={kind === "note" ? "" : (path.split(".").at(-1) ?? "")} />
            </OrElse>
          </span>
        </div>
      ))}
      {lines.length > shown && (
        <Button variant="quiet" className="w-full font-sans" onClick={() => setShown(shown + MORE_LINES)}>
          Show more: {counted(lines.length - shown, "line")} left
        </Button>
      )}
    </div>
  );
}
