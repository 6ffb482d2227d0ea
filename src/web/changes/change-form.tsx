import type { ReactNode } from "react";
import { z } from "zod";
import { workApi } from "../../protocol/work.ts";
import { type Change, type ChangeText, changeKind, changeText, WORK_LIMITS } from "../../protocol/work-values.ts";
import { useDraft } from "../connection/drafts.ts";
import { hub } from "../connection/session.ts";
import { useWrite } from "../connection/use-write.ts";
import { Button } from "../ui/button.tsx";
import { Form, Select, TextArea, TextField } from "../ui/field.tsx";
import { KeptDraft } from "../ui/kept-draft.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { KINDS } from "./chips.tsx";

const typedChange = z.object({ kind: changeKind, title: z.string(), body: z.string() });
const BLANK: ChangeText = { kind: "fix", title: "", body: "" };

interface ChangeFormProps {
  /** The name of its draft. */
  draft: string;
  title: string;
  action: string;
  start?: ChangeText;
  save(text: ChangeText, clientId: string): Promise<Change>;
  onClose(): void;
  /** More fields, above the others. */
  children?: ReactNode;
}

export function ChangeForm({
  draft,
  title,
  action,
  start = BLANK,
  save,
  onClose,
  children,
}: ChangeFormProps): ReactNode {
  const [text = start, setText] = useDraft(draft, typedChange);
  const saving = useWrite(draft, { send: save, reconcile: reworded, onSuccess: onClose });
  return (
    <Sheet title={title} onClose={onClose}>
      <Form onSubmit={() => saving.mutate(text)}>
        <KeptDraft name={draft} />
        {children}
        <TextField
          label="Title"
          required
          maxLength={WORK_LIMITS.titleCharacters}
          value={text.title}
          onChange={({ target }) => setText({ ...text, title: target.value })}
        />
        <Select
          label="Kind"
          hint={text.kind === "feat" && "A feature is planned as up to six pull requests, each on top of the last."}
          value={text.kind}
          onChange={({ target }) => setText({ ...text, kind: changeKind.parse(target.value) })}
        >
          {changeKind.options.map((kind) => (
            <option key={kind} value={kind}>
              {KINDS[kind]}
            </option>
          ))}
        </Select>
        <TextArea
          label="Details"
          hint="What is wanted, and how to tell that it is done. Everyone on this hub can read it."
          rows={6}
          value={text.body}
          onChange={({ target }) => setText({ ...text, body: target.value })}
        />
        <Problem error={saving.error} />
        <Button type="submit" variant="primary" busy={saving.isPending}>
          {action}
        </Button>
      </Form>
    </Sheet>
  );
}

function reworded(made: Change, text: ChangeText): Change | Promise<Change> {
  const { kind, title, body } = changeText.parse(text);
  if (made.kind === kind && made.title === title && made.body === body) return made;
  return hub.call(workApi.editChange, { params: { id: made.id }, body: text });
}
