import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "../ui/button.tsx";
import { Form, TextArea } from "../ui/field.tsx";
import { Confirm } from "../ui/sheet.tsx";
import type { LineComment } from "./comment.ts";
import { isWritten } from "./drafts.ts";

interface CommentBoxProps {
  comment: LineComment;
  editing: boolean;
  onEdit(on: boolean): void;
  onChange(comment: LineComment): void;
  onDelete(): void;
}

export function CommentBox({ comment, editing, onEdit, onChange, onDelete }: CommentBoxProps): ReactNode {
  const [deleting, setDeleting] = useState(false);
  const close = (): void => (isWritten(comment) ? onEdit(false) : onDelete());
  return (
    <div className="border-y border-l-2 border-l-accent bg-canvas p-3 font-sans text-base">
      {editing ? (
        <Form onSubmit={close}>
          <TextArea
            autoFocus
            rows={2}
            maxLength={5_000}
            label={`Comment on ${comment.place}`}
            value={comment.text}
            onChange={({ target }) => onChange({ ...comment, text: target.value })}
            onKeyDown={({ key, ctrlKey, metaKey }) =>
              (key === "Escape" || (key === "Enter" && (ctrlKey || metaKey))) && close()
            }
          />
          <div className="-mt-2 flex items-center justify-between gap-2 text-muted text-sm">
            {isWritten(comment) ? "Kept until you send it." : "Tap another line to cover a range."}
            <Button type="submit" variant={isWritten(comment) ? "primary" : "secondary"}>
              {isWritten(comment) ? "Done" : "Cancel"}
            </Button>
          </div>
        </Form>
      ) : (
        <div className="flex items-start">
          <p className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap text-sm">
            <span className="block text-muted text-xs first-letter:uppercase">{comment.place} · not sent yet</span>
            {comment.text}
          </p>
          <IconButton icon={Pencil} label="Edit comment" onClick={() => onEdit(true)} />
          <IconButton icon={Trash2} label="Delete comment" onClick={() => setDeleting(true)} />
        </div>
      )}
      {deleting && (
        <Confirm
          title="Delete this comment?"
          action="Delete"
          run={async () => onDelete()}
          onClose={() => setDeleting(false)}
        >
          {comment.text}
        </Confirm>
      )}
    </div>
  );
}
