import { type ReactNode, useState } from "react";
import type { Artifact, ArtifactChange } from "../../protocol/artifacts.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { useChange } from "./queries.ts";

interface EditLineProps {
  artifact: Artifact;
  label: string;
  current: string;
  asChange(typed: string): ArtifactChange;
  onClose(): void;
}

/** Edits a title or a caption. */
export function EditLine({ artifact, label, current, asChange, onClose }: EditLineProps): ReactNode {
  const [original] = useState(current);
  const [typed, setTyped] = useState(current);
  const changing = useChange(artifact, onClose);
  const hint = current !== original && `Someone has just changed it to “${current}”. Saving replaces that.`;
  return (
    <Sheet title={`Edit the ${label.toLowerCase()}`} onClose={onClose}>
      <Form onSubmit={() => changing.mutate(asChange(typed))}>
        <TextField label={label} hint={hint} value={typed} onChange={({ target }) => setTyped(target.value)} />
        <Problem error={changing.error} />
        <Button type="submit" variant="primary" busy={changing.isPending}>
          Save
        </Button>
      </Form>
    </Sheet>
  );
}
