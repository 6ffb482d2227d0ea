import { clsx } from "clsx";
import { Circle, CircleCheck, CircleDot } from "lucide-react";
import type { ReactNode } from "react";
import type { ListedTask } from "../../../protocol/parts.ts";

const LOOKS = {
  pending: { Icon: Circle, name: "To do", style: "text-muted" },
  running: { Icon: CircleDot, name: "In progress", style: "font-medium *:first:text-accent-ink" },
  done: { Icon: CircleCheck, name: "Done", style: "text-muted *:first:text-good-ink" },
};

export function Checklist({ tasks }: { tasks: ListedTask[] }): ReactNode {
  return (
    <ol aria-label="Tasks" className="flex flex-col gap-1 text-[0.8125rem]">
      {tasks.map(({ text, state }, index) => {
        const { Icon, name, style } = LOOKS[state] ?? LOOKS.pending;
        return (
          <li key={index} className={clsx("flex items-start gap-2", style)}>
            <Icon role="img" aria-label={name} className="mt-0.5 size-3.5 shrink-0" />
            <span className="wrap-anywhere min-w-0">{text}</span>
          </li>
        );
      })}
    </ol>
  );
}

export function progressOf(tasks: ListedTask[]): string {
  return `${tasks.filter(({ state }) => state === "done").length} of ${tasks.length} done`;
}
