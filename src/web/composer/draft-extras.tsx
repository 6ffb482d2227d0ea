import { useQuery } from "@tanstack/react-query";
import { Reply, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Room } from "../../protocol/rooms.ts";
import { identityQuery } from "../connection/queries.ts";
import { ArtifactChips } from "../room/attachments.tsx";
import { IconButton } from "../ui/button.tsx";
import { unmarked } from "../ui/words.ts";
import { type Draft, editDraft } from "./drafts.ts";
import { FileChip } from "./file-chip.tsx";

/** What will go with the text: a quotation, files and shared work. */
export function DraftExtras({
  roomId,
  draft: { replyTo, files, artifactIds },
}: {
  roomId: string;
  draft: Draft;
}): ReactNode {
  const change = (to: Partial<Draft>): void => editDraft(roomId, () => to);
  return (
    <>
      {replyTo && (
        <div className="flex items-center gap-3 pl-3 text-sm">
          <Reply className="size-5 shrink-0 text-accent-ink" />
          <div className="min-w-0 flex-1">
            <p className="truncate font-medium text-accent-ink">Replying to {replyTo.author.name}</p>
            <p className="truncate text-muted">{unmarked(replyTo.excerpt, replyTo.author)}</p>
          </div>
          <IconButton icon={X} label="Cancel reply" onClick={() => change({ replyTo: null })} />
        </div>
      )}
      {files.length + artifactIds.length > 0 && (
        <div className="flex gap-2 overflow-x-auto px-1">
          {files.map((file) => (
            <FileChip
              key={file.clientId}
              file={file}
              onRemove={() => change({ files: files.filter((each) => each !== file) })}
            />
          ))}
          {artifactIds.map((id) => (
            <div key={id} className="flex shrink-0 items-center">
              <ArtifactChips roomId={roomId} ids={[id]} />
              <IconButton
                icon={X}
                label="Remove the reference"
                className="*:size-4"
                onClick={() => change({ artifactIds: artifactIds.filter((each) => each !== id) })}
              />
            </div>
          ))}
        </div>
      )}
    </>
  );
}

/** The messages that the demo's scripted model knows. */
export function DemoSuggestions({ room, onChoose }: { room: Room; onChoose(text: string): void }): ReactNode {
  const suggestions = useQuery(identityQuery).data?.demo?.suggestions;
  const [status] = room.agents;
  if (!suggestions || status?.state !== "idle") return null;
  const address = room.members.length > 2 ? `@${status.agent.handle} ` : "";
  return (
    <div className="flex gap-2 overflow-x-auto px-1 md:flex-wrap">
      {suggestions.map((text) => (
        <button
          key={text}
          type="button"
          onClick={() => onChoose(address + text)}
          className="min-h-11 shrink-0 rounded-full bg-accent-soft px-3.5 font-medium text-accent-ink text-sm pointer-fine:min-h-8 hover:brightness-95"
        >
          {text}
        </button>
      ))}
    </div>
  );
}
