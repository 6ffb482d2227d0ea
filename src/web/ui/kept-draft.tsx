import { type ReactNode, useState } from "react";
import { z } from "zod";
import { discardDraft, unconfirmed, useDraft } from "../connection/drafts.ts";
import { Button } from "./button.tsx";
import { Confirm } from "./sheet.tsx";

const anything = z.unknown();

/** At the top of a form that opened on an earlier draft: says so, and offers a clean start. */
export function KeptDraft({ name }: { name: string }): ReactNode {
  const [draft] = useDraft(name, anything);
  const [tried] = useDraft(unconfirmed(name), anything);
  const [shown, setShown] = useState(draft !== undefined || tried !== undefined);
  const [asking, setAsking] = useState(false);
  async function discard(): Promise<void> {
    discardDraft(name);
    setShown(false);
  }
  if (!shown || (draft ?? tried) === undefined) return null;
  return (
    <div className="flex items-center justify-between gap-2 rounded-xl bg-sunken pl-3 text-muted text-sm">
      <p className="py-2">
        {tried
          ? "You sent this before, and it may have arrived. Sending it again replaces that."
          : "Your draft was kept."}
      </p>
      <Button variant="quiet" onClick={() => setAsking(true)}>
        Discard
      </Button>
      {asking && (
        <Confirm title="Discard this draft?" action="Discard" run={discard} onClose={() => setAsking(false)}>
          What you typed here is erased.
        </Confirm>
      )}
    </div>
  );
}
