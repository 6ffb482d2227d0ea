import { clsx } from "clsx";
import { GitPullRequest, Reply, SmilePlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { excerptOf } from "../../protocol/excerpt.ts";
import type { Message } from "../../protocol/messages.ts";
import { ChangeFromMessage } from "../changes/lazy.ts";
import { editDraft } from "../composer/drafts.ts";
import { IconButton } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { OrElse } from "../ui/or-else.tsx";
import { ReactionPicker } from "./reactions.tsx";

interface ActionableProps {
  message: Message;
  mine: boolean;
  className?: string;
  children: ReactNode;
}

/** A message that offers its actions when it is hovered, tapped or reached by keyboard. */
export function Actionable({ message, mine, className, children }: ActionableProps): ReactNode {
  const { id, roomId, seq, author, text } = message;
  const [hovered, setHovered] = useState(false);
  const [focused, setFocused] = useState(false);
  const [proposing, setProposing] = useState(false);
  const [picking, setPicking] = useState(false);
  return (
    <article
      aria-label={`From ${author.name}`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: focus is what offers the actions
      tabIndex={0}
      onPointerEnter={({ pointerType }) => setHovered(pointerType === "mouse")}
      onPointerLeave={() => setHovered(false)}
      onFocus={({ target, currentTarget }) => target === currentTarget && setFocused(true)}
      onBlur={({ currentTarget, relatedTarget }) => currentTarget.contains(relatedTarget) || setFocused(false)}
      className={clsx(
        "relative flex min-w-0 max-w-full flex-col gap-1 rounded-[1.125rem]",
        mine ? "items-end" : "items-start",
        className,
      )}
    >
      {children}
      {(hovered || focused) && (
        <div
          className={clsx(
            "absolute bottom-[calc(100%-0.5rem)] z-10 flex rounded-full border bg-surface shadow-md",
            mine ? "right-0" : "left-0",
          )}
        >
          <IconButton icon={SmilePlus} label="React" className="*:size-4" onClick={() => setPicking(true)} />
          <IconButton
            icon={Reply}
            label="Reply"
            className="*:size-4"
            onClick={() => editDraft(roomId, () => ({ replyTo: { id, seq, author, excerpt: excerptOf(message) } }))}
          />
          {text && <CopyButton text={text} />}
          {text && !message.changeId && (
            <IconButton
              icon={GitPullRequest}
              label="Make a change"
              className="*:size-4"
              onClick={() => setProposing(true)}
            />
          )}
        </div>
      )}
      {proposing && (
        <OrElse plain={null}>
          <ChangeFromMessage message={message} onClose={() => setProposing(false)} />
        </OrElse>
      )}
      {picking && <ReactionPicker message={message} onClose={() => setPicking(false)} />}
    </article>
  );
}
