import type { ReactNode } from "react";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { reveal } from "../ui/reveal.ts";
import type { Option } from "./use-options.ts";

interface MenuProps {
  id: string;
  options: Option[];
  active: number;
  onChoose(option: Option): void;
}

/** Focus stays in the composer, which moves through these with the arrow keys. */
export function Menu({ id, options, active, onChoose }: MenuProps): ReactNode {
  return (
    <div
      id={id}
      role="listbox"
      tabIndex={0}
      aria-label="Suggestions"
      className="absolute inset-x-2 bottom-full z-20 mb-1 max-h-[min(19rem,35dvh)] overflow-y-auto rounded-2xl border bg-surface p-1 shadow-xl md:inset-x-5"
    >
      {options.map((option, index) => (
        <button
          key={index}
          id={`${id}-${index}`}
          ref={index === active ? reveal : undefined}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onChoose(option)}
          className="flex min-h-11 w-full items-center gap-2.5 rounded-xl px-3 text-left text-sm pointer-fine:min-h-9 hover:bg-sunken aria-selected:bg-accent-soft"
        >
          {option.who && <Avatar of={option.who} size="small" />}
          <span className="max-w-[60%] shrink-0 truncate font-medium">
            {option.name} <span className="font-normal text-muted">{option.argumentHint}</span>
          </span>
          <span className="truncate text-muted">{option.detail}</span>
          {option.who?.kind === "agent" && <Badge>{option.name.startsWith("@") ? "Agent" : option.who.name}</Badge>}
        </button>
      ))}
    </div>
  );
}
