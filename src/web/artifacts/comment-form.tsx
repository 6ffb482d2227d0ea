import type { ReactNode } from "react";
import { z } from "zod";
import { ARTIFACT_LIMITS, type Artifact, type BoardImage } from "../../protocol/artifacts.ts";
import { useWrite } from "../connection/use-write.ts";
import { unlessGone } from "../connection/write-once.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextArea } from "../ui/field.tsx";
import { reveal } from "../ui/reveal.ts";
import { Problem } from "../ui/states.tsx";
import type { Spot } from "./pinned-image.tsx";
import { saveChange } from "./queries.ts";

/** With no spot, the form is put away and its text is kept. */
export const typedComment = z.object({ text: z.string(), spot: z.object({ x: z.number(), y: z.number() }).optional() });

interface CommentFormProps {
  artifact: Artifact;
  image: BoardImage;
  draftName: string;
  text: string;
  spot: Spot;
  onChange(draft: z.infer<typeof typedComment>): void;
}

export function CommentForm({ artifact, image, draftName, text, spot, onChange }: CommentFormProps): ReactNode {
  const imageId = image.id;
  const commenting = useWrite(draftName, {
    send: (_: undefined, clientId) => saveChange(artifact, { action: "comment", imageId, ...spot, text }, clientId),
    async reconcile(made) {
      const images = made.content.kind === "images" ? made.content.images : [];
      const first = images.find(({ id }) => id === imageId)?.comments.at(-1);
      const [sameSpot, sameText] = [first?.x === spot.x && first.y === spot.y, first?.text === text.trim()];
      if (sameSpot && sameText) return made;
      // Other words at another spot are another comment.
      if (first && (sameSpot || sameText))
        await saveChange(made, { action: "remove_comment", imageId, commentId: first.id }).catch(unlessGone);
      return undefined;
    },
  });
  return (
    <Form ref={reveal} className="scroll-my-4 gap-2! pt-2" onSubmit={() => commenting.mutate(undefined)}>
      <TextArea
        label={`Comment ${image.comments.length + 1}`}
        rows={2}
        required
        maxLength={ARTIFACT_LIMITS.commentCharacters}
        value={text}
        onChange={({ target }) => onChange({ spot, text: target.value })}
      />
      <Problem error={commenting.error} />
      <div className="grid grid-cols-2 gap-2">
        <Button onClick={() => onChange({ text })}>Cancel</Button>
        <Button type="submit" variant="primary" busy={commenting.isPending}>
          Pin it
        </Button>
      </div>
    </Form>
  );
}
