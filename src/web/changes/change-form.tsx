import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type ChangeText, changeKind, WORK_LIMITS } from "../../protocol/work-values.ts";
import { Button } from "../ui/button.tsx";
import { Form, Select, TextArea, TextField } from "../ui/field.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { KINDS } from "./chips.tsx";

interface ChangeFormProps {
  title: string;
  action: string;
  start?: ChangeText;
  save(text: ChangeText): Promise<unknown>;
  onClose(): void;
  /** More fields, above the others. */
  children?: ReactNode;
}

export function ChangeForm({ title, action, start, save, onClose, children }: ChangeFormProps): ReactNode {
  const [text, setText] = useState<ChangeText>(start ?? { kind: "fix", title: "", body: "" });
  const saving = useMutation({ mutationFn: save, onSuccess: onClose });
  return (
    <Sheet title={title} onClose={onClose}>
      <Form onSubmit={() => saving.mutate(text)}>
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
