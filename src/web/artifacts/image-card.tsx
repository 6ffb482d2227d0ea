import { clsx } from "clsx";
import { Pencil, Trash2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Author } from "../../protocol/accounts.ts";
import { ARTIFACT_LIMITS, type Artifact, type BoardImage } from "../../protocol/artifacts.ts";
import { useMe } from "../connection/queries.ts";
import { Name } from "../ui/avatar.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Form, TextArea } from "../ui/field.tsx";
import { cardClass } from "../ui/section.tsx";
import { Problem } from "../ui/states.tsx";
import { EditLine } from "./edit-line.tsx";
import { PinnedImage, pinClass, type Spot } from "./pinned-image.tsx";
import { useChange } from "./queries.ts";

interface ImageCardProps {
  artifact: Artifact;
  image: BoardImage;
  readOnly: boolean;
}

export function ImageCard({ artifact, image, readOnly }: ImageCardProps): ReactNode {
  const { id: imageId, attachment, caption, comments } = image;
  const me = useMe();
  const [spot, setSpot] = useState<Spot>();
  const [text, setText] = useState("");
  const [captioning, setCaptioning] = useState(false);
  const removing = useChange(artifact);
  const commenting = useChange(artifact, () => {
    setSpot(undefined);
    setText("");
  });
  const canRemove = ({ by }: { by: Author }): boolean => !readOnly && [by.id, artifact.createdBy.id].includes(me.id);
  return (
    <article className={clsx(cardClass, "overflow-hidden")}>
      <PinnedImage roomId={artifact.roomId} image={image} spot={spot} onSpot={readOnly ? undefined : setSpot} />
      <div className="flex flex-col gap-2 p-4 pt-2">
        {spot && !readOnly && (
          <Form
            className="gap-2! pt-2"
            onSubmit={() => commenting.mutate({ action: "comment", imageId, ...spot, text })}
          >
            <TextArea
              label={`Comment ${comments.length + 1}`}
              rows={2}
              required
              maxLength={ARTIFACT_LIMITS.commentCharacters}
              value={text}
              onChange={({ target }) => setText(target.value)}
            />
            <Problem error={commenting.error} />
            <div className="grid grid-cols-2 gap-2">
              <Button onClick={() => setSpot(undefined)}>Cancel</Button>
              <Button type="submit" variant="primary" busy={commenting.isPending}>
                Pin it
              </Button>
            </div>
          </Form>
        )}
        <div className="-mr-2 flex min-h-11 items-center">
          <p className={clsx("wrap-anywhere min-w-0 flex-1", caption ? "font-medium" : "text-muted")}>
            {caption || attachment.name}
          </p>
          {!readOnly && <IconButton icon={Pencil} label="Edit caption" onClick={() => setCaptioning(true)} />}
          {canRemove(image) && (
            <IconButton
              icon={Trash2}
              label="Remove image"
              onClick={() => removing.mutate({ action: "remove_image", imageId })}
            />
          )}
        </div>
        {comments.length === 0 && !readOnly && !spot && (
          <p className="text-muted text-sm">Tap the image to pin a comment.</p>
        )}
        <ol className="flex flex-col gap-3 empty:hidden">
          {comments.map((comment, index) => (
            <li key={comment.id} className="-mr-2 flex items-start gap-2.5">
              <span className={pinClass}>{index + 1}</span>
              <div className="min-w-0 flex-1">
                <p className="text-muted text-sm">
                  <Name of={comment.by} />
                </p>
                <p className="wrap-anywhere whitespace-pre-wrap">{comment.text}</p>
              </div>
              {canRemove(comment) && (
                <IconButton
                  icon={X}
                  label={`Remove comment ${index + 1}`}
                  onClick={() => removing.mutate({ action: "remove_comment", imageId, commentId: comment.id })}
                />
              )}
            </li>
          ))}
        </ol>
        <Problem error={removing.error} />
      </div>
      {captioning && (
        <EditLine
          artifact={artifact}
          label="Caption"
          current={caption}
          asChange={(typed) => ({ action: "caption", imageId, caption: typed })}
          onClose={() => setCaptioning(false)}
        />
      )}
    </article>
  );
}
