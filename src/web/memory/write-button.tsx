import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { PenLine, Reply } from "lucide-react";
import { type ReactNode, useState } from "react";
import { noteDraft } from "../../seal/documents/note.ts";
import type { Draft } from "../../seal/envelope/envelope.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextArea } from "../ui/field.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Problem } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { publish } from "./signing.ts";

interface Unsent {
  text: string;
  /** When it was last edited. Sending it twice then signs the same document. */
  createdAt?: string;
}

/** Writes a note, or a reply. What is typed is kept, through a reload too, until it has been published. */
export function WriteButton({ replyTo }: { replyTo?: string }): ReactNode {
  const navigate = useNavigate();
  const storedAs = `canon.memory-draft.v1.${replyTo ?? "note"}`;
  const [unsent, setUnsent] = useState<Unsent>();
  const publishing = useMutation({
    mutationFn: async ({ text, createdAt }: Unsent) => publish({ ...draftOf(text, replyTo), createdAt }),
    async onSuccess({ envelope: { hash }, warnings }) {
      localStorage.removeItem(storedAs);
      setUnsent(undefined);
      if (warnings[0]) toast(`Published, but check it. ${warnings[0].message}`);
      if (!replyTo) await navigate({ to: "/memory/documents/$hash", params: { hash } });
    },
  });
  function edit(text: string): void {
    localStorage.setItem(storedAs, text);
    setUnsent({ text, createdAt: new Date().toISOString() });
  }
  function open(): void {
    publishing.reset();
    edit(localStorage.getItem(storedAs) ?? "");
  }
  return (
    <>
      <Button variant={replyTo ? "secondary" : "quiet"} icon={replyTo ? Reply : PenLine} onClick={open}>
        {replyTo ? "Reply" : "Write"}
      </Button>
      {unsent && (
        <Sheet title={replyTo ? "Reply" : "Write a note"} onClose={() => setUnsent(undefined)}>
          <Form onSubmit={() => publishing.mutate(unsent)}>
            <TextArea
              label={replyTo ? "Your reply" : "What should the team remember?"}
              hint="The first line is the title, and Markdown works. Every member and agent here can read it."
              rows={8}
              required
              value={unsent.text}
              onChange={({ target }) => edit(target.value)}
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
