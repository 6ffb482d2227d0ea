import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { messagesApi } from "../../protocol/messages.ts";
import { reviewMethods, type UndoPlan } from "../../protocol/review.ts";
import type { TurnSummary } from "../../protocol/turns.ts";
import { editDraft } from "../composer/drafts.ts";
import { useMe } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { useWrite } from "../connection/use-write.ts";
import { Button } from "../ui/button.tsx";
import { Confirm, Sheet } from "../ui/sheet.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { counted, revealed } from "../ui/words.ts";

const NAMED = 100;
const ACTIONS = { revert: "goes back", recreate: "comes back", remove: "is deleted" };

interface UndoProps {
  turn: TurnSummary;
  onClose(): void;
}

export default function UndoSheet({ redo, ...props }: UndoProps & { redo: boolean }): ReactNode {
  return redo ? <Redo {...props} /> : <Undo {...props} />;
}

function Undo({ turn, onClose }: UndoProps): ReactNode {
  const params = { id: turn.id };
  const request = useRequest(turn);
  const plan = useQuery({
    queryKey: ["undo", turn.id],
    queryFn: () => hub.call(reviewMethods.planUndo, { params }),
    staleTime: "static",
    gcTime: 0,
    retry: false,
  });
  const undoing = useWrite(`undo.${turn.id}`, {
    send: (revision: string, clientId) => hub.call(reviewMethods.undoTurn, { params, body: { clientId, revision } }),
    onSuccess() {
      editDraft(turn.roomId, ({ text }) => ({
        text: request && !text.includes(request) ? `${request}\n${text}`.trimEnd() : text,
      }));
      onClose();
    },
  });
  const later = (plan.data?.turnIds.length ?? 1) - 1;
  return (
    <Sheet
      title={later > 0 ? `Undo this turn and the ${later > 1 ? later : "one"} after it?` : "Undo this turn?"}
      onClose={onClose}
    >
      <Loaded query={plan}>
        {(shown) => (
          <>
            {shown.conflicts.length > 0 ? (
              <Refusal {...shown} />
            ) : (
              <Effects {...shown} returnsRequest={Boolean(request)} />
            )}
            <Problem error={undoing.error} />
            <div className="grid grid-cols-2 gap-2">
              <Button onClick={onClose}>Cancel</Button>
              <Button
                variant="danger"
                busy={undoing.isPending}
                disabled={shown.conflicts.length > 0}
                onClick={() => undoing.mutate(shown.revision, { onError: (error) => !error.cause && plan.refetch() })}
              >
                Undo
              </Button>
            </div>
          </>
        )}
      </Loaded>
    </Sheet>
  );
}

function Effects({ files, unkept, returnsRequest }: UndoPlan & { returnsRequest: boolean }): ReactNode {
  return (
    <>
      <p>
        {files.length > 0 ? `This changes ${counted(files.length, "file")}, and the` : "No file changes. The"} agent
        forgets the conversation from here on.
        {returnsRequest && " Your request returns to the composer."} You can redo it until the next turn runs.
      </p>
      <Paths
        rows={[
          ...files.map(({ path, action }) => [path, ACTIONS[action]]),
          ...unkept.map((path) => [path, "stays: no earlier copy"]),
        ]}
      />
      <p className="text-muted text-sm">
        Commits, pushes, ignored files and effects outside the directory stay as they are. Edits that anyone else made
        while the turn ran count as the turn's.
      </p>
    </>
  );
}

function Refusal({ conflicts }: UndoPlan): ReactNode {
  return (
    <>
      <Problem error="This cannot be undone without overwriting edits that were made since, to these files:" />
      <Paths rows={conflicts.map((path) => [path])} />
      <p className="text-muted text-sm">Under Review, you can still discard what the turn did to its other files.</p>
    </>
  );
}

function Paths({ rows }: { rows: string[][] }): ReactNode {
  if (rows.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <ul tabIndex={0} className="max-h-[35dvh] divide-y overflow-y-auto rounded-xl border text-sm *:px-3 *:py-1.5">
      {rows.slice(0, NAMED).map(([path = "", effect]) => (
        <li key={path} className="flex justify-between gap-3">
          <span className="wrap-anywhere">{revealed(path)}</span> <span className="shrink-0 text-muted">{effect}</span>
        </li>
      ))}
      {rows.length > NAMED && <li className="text-muted">and {counted(rows.length - NAMED, "more file")}</li>}
    </ul>
  );
}

function Redo({ turn, onClose }: UndoProps): ReactNode {
  const request = useRequest(turn);
  const redoing = useWrite(`redo.${turn.id}`, {
    send: (_, clientId) => hub.call(reviewMethods.redoTurn, { params: { id: turn.id }, body: { clientId } }),
    onSuccess: () => editDraft(turn.roomId, ({ text }) => ({ text: text === request ? "" : text })),
  });
  return (
    <Confirm title="Take back the undo?" action="Redo" run={() => redoing.mutateAsync()} onClose={onClose}>
      Files and conversation return to how they were before it. A file that was edited since is never overwritten.
    </Confirm>
  );
}

/** The words that started a turn, if they are mine. */
function useRequest({ roomId, messageId, messageSeq }: TurnSummary): string | undefined {
  const me = useMe();
  const message = useQuery({
    queryKey: ["request", messageId],
    queryFn: () =>
      hub.call(messagesApi.listMessages, { params: { id: roomId }, query: { after: messageSeq - 1, limit: 1 } }),
  }).data?.items[0];
  return message?.id === messageId && message.author.id === me.id && !message.wakeup ? message.text : undefined;
}
