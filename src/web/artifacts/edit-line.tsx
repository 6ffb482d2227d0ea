import { type ReactNode, useState } from "react";
import { z } from "zod";
import type { Artifact, ArtifactChange } from "../../protocol/artifacts.ts";
import { useDraft } from "../connection/drafts.ts";
import { useWrite } from "../connection/use-write.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { KeptDraft } from "../ui/kept-draft.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { saveChange } from "./queries.ts";

const typedLine = z.string();

interface EditLineProps {
  /** The name of its draft. */
  draft: string;
  artifact: Artifact;
  label: string;
  current: string;
  asChange(typed: string): ArtifactChange;
  onClose(): void;
}

/** Edits a title or a caption. */
export function EditLine({ draft, artifact, label, current, asChange, onClose }: EditLineProps): ReactNode {
  const [original] = useState(current);
  const [typed = original, setTyped] = useDraft(draft, typedLine);
  const changing = useWrite(draft, {
    send: (line: string) => saveChange(artifact, asChange(line)),
    onSuccess: onClose,
  });
  const hint =
    current !== original &&
    current !== typed.trim() &&
    `Someone has just changed it to “${current}”. Saving replaces that.`;
  return (
    <Sheet title={`Edit the ${label.toLowerCase()}`} onClose={onClose}>
      <Form onSubmit={() => changing.mutate(typed)}>
        <KeptDraft name={draft} />
        <TextField label={label} hint={hint} value={typed} onChange={({ target }) => setTyped(target.value)} />
        <Problem error={changing.error} />
        <Button type="submit" variant="primary" busy={changing.isPending}>
          Save
        </Button>
      </Form>
    </Sheet>
  );
}
