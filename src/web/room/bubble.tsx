import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Author } from "../../protocol/accounts.ts";
import type { Message } from "../../protocol/messages.ts";
import { Avatar, Name } from "../ui/avatar.tsx";
import { unmarked } from "../ui/words.ts";

interface LaneProps {
  mine?: boolean;
  /** An agent's work takes the whole column. */
  wide?: boolean;
  inGroup?: boolean;
  /** Who speaks, on the first row of a run. Only a group needs telling. */
  speaker?: Author;
  className?: string;
  children: ReactNode;
}

/** One side of the conversation: mine on the right, everyone else's on the left. */
export function Lane({ mine, wide, inGroup, speaker, className, children }: LaneProps): ReactNode {
  const named = inGroup && !mine;
  return (
    <div className={clsx("flex gap-2", className)}>
      {named && <div className="w-7 shrink-0">{speaker && <Avatar of={speaker} size="small" />}</div>}
      <div
        className={clsx(
          "flex min-w-0 flex-1 flex-col gap-1.5",
          mine ? "items-end pl-10 md:pl-24" : ["items-start", !wide && "md:pr-12"],
        )}
      >
        {named && speaker && (
          <p className="-mb-0.5 flex max-w-full pl-1 font-semibold text-[0.8125rem]">
            <Name of={speaker} />
          </p>
        )}
        {children}
      </div>
    </div>
  );
}

const TONES = {
  theirs: "bg-bubble shadow-[0_0_0_1px_var(--color-line)]",
  mentionsMe: "bg-accent-soft shadow-[0_0_0_1px_var(--color-accent)]",
  mine: "bg-accent text-white [--inline-code:rgb(0_0_0/0.2)] [--link:white]",
  unsent: "bg-accent-soft",
};

export function Bubble({ tone = "theirs", children }: { tone?: keyof typeof TONES; children: ReactNode }): ReactNode {
  return (
    <div
      className={clsx(
        "flex min-w-0 max-w-full flex-wrap items-end gap-x-2.5 gap-y-1 rounded-[1.125rem] px-3.5 py-2 *:has-[.code-block]:basis-full",
        TONES[tone],
      )}
    >
      {children}
    </div>
  );
}

export function Quote({ roomId, of }: { roomId: string; of: NonNullable<Message["replyTo"]> }): ReactNode {
  return (
    <Link
      to="/rooms/$roomId"
      params={{ roomId }}
      search={{ at: of.seq }}
      className="mt-0.5 grid w-full border-current/40 border-l-2 pl-2 text-sm"
    >
      <bdi className="truncate font-semibold">{of.author.name}</bdi>
      <span className="truncate">{unmarked(of.excerpt, of.author)}</span>
    </Link>
  );
}
