import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { PenLine, Reply } from "lucide-react";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import { noteDraft } from "../../seal/documents/note.ts";
import type { Draft } from "../../seal/envelope/envelope.ts";
import { useDraft } from "../connection/drafts.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextArea } from "../ui/field.tsx";
import { KeptDraft } from "../ui/kept-draft.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { publish } from "./signing.ts";

/** `createdAt` is when it was last edited. Sending it twice then signs the same document. */
const typedNote = z.object({ text: z.string(), createdAt: z.string() });

/** Writes a note, or a reply. */
export function WriteButton({ replyTo }: { replyTo?: string }): ReactNode {
  const navigate = useNavigate();
  const draft = `memory.${replyTo ?? "note"}`;
  const [{ text, createdAt } = { text: "", createdAt: undefined }, setTyped] = useDraft(draft, typedNote);
  const [isOpen, setOpen] = useState(false);
  const publishing = useMutation({
    mutationFn: async () => publish({ ...draftOf(text, replyTo), createdAt }),
    async onSuccess({ envelope: { hash }, warnings }) {
      setTyped(undefined);
      setOpen(false);
      if (warnings[0]) toast(`Published, but check it. ${warnings[0].message}`);
      if (!replyTo) await navigate({ to: "/memory/documents/$hash", params: { hash } });
    },
  });
  function open(): void {
    publishing.reset();
    setOpen(true);
  }
  return (
    <>
      <Button variant={replyTo ? "secondary" : "quiet"} icon={replyTo ? Reply : PenLine} onClick={open}>
        {replyTo ? "Reply" : "Write"}
      </Button>
      {isOpen && (
        <Sheet title={replyTo ? "Reply" : "Write a note"} onClose={() => setOpen(false)}>
          <Form onSubmit={() => publishing.mutate()}>
            <KeptDraft name={draft} />
            <TextArea
              label={replyTo ? "Your reply" : "What should the team remember?"}
              hint="The first line is the title, and Markdown works. Every member and agent here can read it."
              rows={8}
              required
              value={text}
              onChange={({ target }) => setTyped({ text: target.value, createdAt: new Date().toISOString() })}
            />
            <Problem error={publishing.error} />
            <Button type="submit" variant="primary" busy={publishing.isPending}>
              Sign and publish
            </Button>
          </Form>
        </Sheet>
      )}
    </>
  );
}

function draftOf(text: string, replyTo: string | undefined): Draft {
  const note = noteDraft(text);
  return replyTo ? { ...note, payload: { ...note.payload, ambient: undefined }, replyTo } : note;
}
