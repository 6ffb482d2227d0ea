import { CircleAlert, Clock } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { OutboxEntry } from "../../client/outbox.ts";
import { takeBack } from "../composer/drafts.ts";
import { FileChip } from "../composer/file-chip.tsx";
import { outbox } from "../connection/outbox.ts";
import { useConnection } from "../connection/stream.ts";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { toast } from "../ui/toast.tsx";
import { TypedText } from "../ui/typed-text.tsx";
import { ArtifactChips } from "./attachments.tsx";
import { Bubble, Lane, Quote } from "./bubble.tsx";

/** A message that the hub has not confirmed. It never looks like one that it has. */
export function Unsent({ entry }: { entry: OutboxEntry }): ReactNode {
  const { clientId, roomId, text, replyTo, files, artifactIds, refusal } = entry;
  const down = useConnection((state) => state === "down");
  const [deleting, setDeleting] = useState(false);
  const discard = (): Promise<void> => outbox.discard(clientId).catch(toast);
  function edit(): void {
    takeBack(entry);
    void discard();
  }
  return (
    <Lane mine className="pt-3">
      {files.map((file) => (
        <FileChip key={file.clientId} file={file} />
      ))}
      <ArtifactChips roomId={roomId} ids={artifactIds} />
      <Bubble tone="unsent">
        {replyTo && <Quote roomId={roomId} of={replyTo} />}
        {text && <TypedText text={text} />}
        {refusal === null && (
          <span className="ml-auto flex items-center gap-1 text-[0.6875rem] text-muted">
            <Clock className="size-3" /> Pending
          </span>
        )}
      </Bubble>
      {refusal !== null && (
        <p role="alert" className="wrap-anywhere flex gap-1.5 text-danger-ink text-sm">
          <CircleAlert className="mt-0.5 size-4 shrink-0" /> Not sent. {refusal}
        </p>
      )}
      {refusal !== null ? (
        <div className="flex gap-1.5">
          <Button variant="quiet" onClick={() => setDeleting(true)}>
            Delete
          </Button>
          <Button variant="quiet" onClick={edit}>
            Edit
          </Button>
          <Button variant="quiet" onClick={() => outbox.sendAgain(entry).catch(toast)}>
            Try again
          </Button>
        </div>
      ) : (
        down && (
          <button
            type="button"
            onClick={edit}
            className="-my-1 px-2 text-muted text-xs underline pointer-coarse:-my-3 pointer-coarse:py-3.5"
          >
            Stop trying
          </button>
        )
      )}
      {deleting && (
        <Confirm title="Delete this message?" action="Delete" run={discard} onClose={() => setDeleting(false)}>
          It was never sent, and this is its only copy.
        </Confirm>
      )}
    </Lane>
  );
}
