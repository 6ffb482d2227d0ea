import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronDown, ListChecks } from "lucide-react";
import { type ReactNode, useState } from "react";
import { partsQuery } from "../../connection/turns.ts";
import { Checklist, progressOf } from "./task-list.tsx";

/** A running turn's task list, above the transcript. With `makeRoom` it is one line, unless the reader has chosen. */
export function PinnedTasks({ turnId, makeRoom }: { turnId: string; makeRoom: boolean }): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const { data: parts } = useQuery(partsQuery(turnId));
  const tasks = parts?.findLast(({ kind, parentId }) => kind === "tasks" && !parentId)?.tasks;
  if (!tasks?.length) return null;
  const open = chosen ?? !makeRoom;
  return (
    <section aria-label="Task list" className="shrink-0 border-b bg-surface">
      <div className="mx-auto max-w-3xl px-4 md:px-6">
        <button
          type="button"
          data-repeats
          aria-expanded={open}
          onClick={() => setChosen(!open)}
          className="flex min-h-9 w-full items-center gap-2 text-left text-[0.8125rem] pointer-coarse:min-h-11"
        >
          <ListChecks className="size-3.5 shrink-0 text-muted" />
          <span className="shrink-0 font-medium">{progressOf(tasks)}</span>
          <span className="flex-1 truncate text-muted">
            {!open && tasks.find(({ state }) => state === "running")?.text}
          </span>
          <ChevronDown className={clsx("size-4 shrink-0 text-muted", open && "rotate-180")} />
        </button>
        {open && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          <div tabIndex={0} className="max-h-[22dvh] overflow-y-auto pb-2.5">
            <Checklist tasks={tasks} />
          </div>
        )}
      </div>
    </section>
  );
}
