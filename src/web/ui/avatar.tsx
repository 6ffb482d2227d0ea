import { clsx } from "clsx";
import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import type { Author } from "../../protocol/accounts.ts";
import { Badge } from "./badge.tsx";

const SIZES = { small: "size-7 text-xs", medium: "size-9 text-sm", large: "size-12 text-[1.0625rem]" };
const DOTS = { online: "bg-good", working: "bg-accent", waiting: "bg-attention" };
const HUES = [15, 150, 190, 235, 305, 345];

export type Presence = keyof typeof DOTS;

interface AvatarProps {
  of: Pick<Author, "handle" | "name" | "kind">;
  size?: keyof typeof SIZES;
  presence?: Presence;
}

/** People are round, with initials. Agents are square, with a mark. */
export function Avatar({ of, size = "medium", presence }: AvatarProps): ReactNode {
  const isAgent = of.kind === "agent";
  const hue = HUES[[...of.handle].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % HUES.length];
  return (
    <span
      aria-hidden
      style={isAgent ? undefined : { background: `oklch(0.5 0.09 ${hue})` }}
      className={clsx(
        "relative grid shrink-0 select-none place-items-center font-semibold",
        SIZES[size],
        isAgent ? "rounded-[30%] bg-agent text-white" : "rounded-full text-white",
      )}
    >
      {isAgent ? <Bot className="size-[58%]" /> : initials(of.name)}
      {presence && (
        <span
          className={clsx(
            "absolute -right-0.5 -bottom-0.5 size-3.5 rounded-full border-2 border-surface",
            DOTS[presence],
          )}
        />
      )}
    </span>
  );
}

function initials(name: string): string {
  const words = name.trim().split(/\s+/).slice(0, 2);
  return words
    .map(([first]) => first)
    .join("")
    .toUpperCase();
}

/** A name, marked if it is an agent's. */
export function Name({ of }: { of: Pick<Author, "name" | "kind"> }): ReactNode {
  return (
    <span className="inline-flex min-w-0 max-w-full items-center gap-1.5">
      <bdi className="truncate">{of.name}</bdi>
      {of.kind === "agent" && <Badge>Agent</Badge>}
    </span>
  );
}
