import { X } from "lucide-react";
import type { ReactNode } from "react";
import { z } from "zod";
import { type ChangedFile, reviewMethods } from "../../protocol/review.ts";
import { keepDraft, useDraft } from "../connection/drafts.ts";
import { hub } from "../connection/session.ts";
import { useWrite } from "../connection/use-write.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { counted, revealed } from "../ui/words.ts";
import { paramsOf, type Reviewed, type Where } from "./queries.ts";

const discards = z.array(z.object({ id: z.string(), path: z.string() }));
const nameOf = ({ roomId, handle }: Where): string => `discarded.${roomId}.${handle}`;
const OFFERED = 5;

export function DiscardSheet({
  reviewed,
  file,
  onDone,
  onClose,
}: {
  reviewed: Reviewed;
  file: ChangedFile;
  onDone(): void;
  onClose(): void;
}): ReactNode {
  const { path, oldPath, version, status, added, removed } = file;
  const [earlier = []] = useDraft(nameOf(reviewed), discards);
  const discarding = useWrite(`discard.${version}`, {
    send: (_, clientId) =>
      hub.call(reviewMethods.discardFile, {
        params: paramsOf(reviewed),
        body: { clientId, scope: reviewed.scope, path, version },
      }),
    onSuccess({ id }: { id: string }) {
      keepDraft(nameOf(reviewed), [...earlier, { id, path }].slice(-OFFERED));
      onDone();
    },
  });
  const then = reviewed.scope === "uncommitted" ? "in the last commit" : "before this turn";
  const effect = {
    added: "is deleted",
    deleted: `comes back as it was ${then}`,
    renamed: `becomes ${oldPath} again, as it was ${then}`,
    modified: `goes back to how it was ${then}${added + removed > 0 ? `: it loses ${counted(added, "line")} and regains ${removed}` : ""}`,
  };
  return (
    <Confirm title="Discard this change?" action="Discard" run={() => discarding.mutateAsync()} onClose={onClose}>
      {revealed(`${path} ${effect[status]}.`)} You can put the change back afterwards. The agent is not told.
    </Confirm>
  );
}

/** The latest discards made in this browser, each with the way back. */
export function Discarded({ where, onRestored }: { where: Where; onRestored(): void }): ReactNode {
  const [kept = [], keep] = useDraft(nameOf(where), discards);
  return kept.map((each) => (
    <PutBack
      key={each.id}
      where={where}
      {...each}
      onRestored={onRestored}
      forget={() => keep(kept.filter(({ id }) => id !== each.id))}
    />
  ));
}

function PutBack({
  where,
  id,
  path,
  onRestored,
  forget,
}: {
  where: Where;
  id: string;
  path: string;
  onRestored(): void;
  forget(): void;
}): ReactNode {
  const restoring = useWrite(`put-back.${id}`, {
    send: (_, clientId) =>
      hub.call(reviewMethods.restoreDiscarded, { params: { ...paramsOf(where), discardId: id }, body: { clientId } }),
    onSuccess() {
      forget();
      onRestored();
    },
  });
  return (
    <div className="border-b bg-sunken px-1 text-sm">
      <div className="flex items-center pl-2">
        <p role="status" className="wrap-anywhere min-w-0 flex-1">
          Discarded {revealed(path)}
        </p>
        <Button variant="quiet" busy={restoring.isPending} onClick={() => restoring.mutate()}>
          Put back
        </Button>
        <IconButton icon={X} label="Dismiss" onClick={forget} />
      </div>
      <Problem error={restoring.error} />
    </div>
  );
}
