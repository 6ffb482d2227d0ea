import type { ReactNode } from "react";
import { type Message, messagesApi } from "../../protocol/messages.ts";
import { announce } from "../connection/events.ts";
import { useMe } from "../connection/queries.ts";
import { useRoom } from "../connection/rooms.ts";
import { hub } from "../connection/session.ts";
import { useConnection } from "../connection/stream.ts";
import { Sheet } from "../ui/sheet.tsx";
import { toast } from "../ui/toast.tsx";

const OFFERED = ["👍", "👎", "❤️", "🎉", "👀", "✅", "🚀", "🙏", "😄", "🤔", "🔥", "❌"];

function react({ id, roomId }: Message, emoji: string, on: boolean): void {
  hub.call(messagesApi.react, { params: { id: roomId, messageId: id }, body: { emoji, on } }).then((data) => {
    // A live stream brings this change in its order among other people's, which the reply could overwrite.
    if (useConnection.getState() !== "live") announce({ type: "message.updated", data });
  }, toast);
}

export function Reactions({ message }: { message: Message }): ReactNode {
  return message.reactions.length > 0 && <ReactionChips message={message} />;
}

function ReactionChips({ message }: { message: Message }): ReactNode {
  const me = useMe();
  const members = useRoom(message.roomId)?.members ?? [];
  return (
    <div className="-mt-0.5 flex flex-wrap gap-1">
      {message.reactions.map(({ emoji, accountIds }) => (
        <button
          key={emoji}
          type="button"
          aria-pressed={accountIds.includes(me.id)}
          title={members.flatMap(({ id, name }) => (accountIds.includes(id) ? name : [])).join(", ")}
          onClick={() => react(message, emoji, !accountIds.includes(me.id))}
          className="relative h-7 min-w-11 rounded-full border bg-surface px-2 text-[0.8125rem] tabular-nums after:absolute after:inset-x-0 after:-inset-y-2 aria-pressed:border-accent aria-pressed:bg-accent-soft"
        >
          {emoji} {accountIds.length}
        </button>
      ))}
    </div>
  );
}

export function ReactionPicker({ message, onClose }: { message: Message; onClose(): void }): ReactNode {
  function choose(emoji: string): void {
    react(message, emoji, true);
    onClose();
  }
  return (
    <Sheet title="React" onClose={onClose}>
      <div className="grid grid-cols-6 gap-1">
        {OFFERED.map((emoji) => (
          <button
            key={emoji}
            type="button"
            onClick={() => choose(emoji)}
            className="h-12 rounded-xl text-2xl hover:bg-sunken"
          >
            {emoji}
          </button>
        ))}
      </div>
    </Sheet>
  );
}
