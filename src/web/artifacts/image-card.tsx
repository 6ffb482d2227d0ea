import { clsx } from "clsx";
import { Pencil, Trash2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Author } from "../../protocol/accounts.ts";
import type { Artifact, ArtifactChange, BoardImage } from "../../protocol/artifacts.ts";
import { useDraft } from "../connection/drafts.ts";
import { useMe } from "../connection/queries.ts";
import { Name } from "../ui/avatar.tsx";
import { IconButton } from "../ui/button.tsx";
import { cardClass } from "../ui/section.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { CommentForm, typedComment } from "./comment-form.tsx";
import { EditLine } from "./edit-line.tsx";
import { PinnedImage, pinClass, type Spot } from "./pinned-image.tsx";
import { saveChange } from "./queries.ts";

interface ImageCardProps {
  artifact: Artifact;
  image: BoardImage;
  readOnly: boolean;
}

export function ImageCard({ artifact, image, readOnly }: ImageCardProps): ReactNode {
  const { id: imageId, attachment, caption, comments } = image;
  const me = useMe();
  const draftName = `comment.${artifact.id}.${imageId}`;
  const [draft, setDraft] = useDraft(draftName, typedComment);
  const spot = readOnly ? undefined : draft?.spot;
  const setSpot = (to: Spot): void => setDraft({ text: draft?.text ?? "", spot: to });
  const [captioning, setCaptioning] = useState(false);
  const [removing, setRemoving] = useState<{ what: string; words: string; change: ArtifactChange }>();
  const canRemove = ({ by }: { by: Author }): boolean => !readOnly && [by.id, artifact.createdBy.id].includes(me.id);
  return (
    <article className={clsx(cardClass, "overflow-hidden")}>
      <PinnedImage roomId={artifact.roomId} image={image} spot={spot} onSpot={readOnly ? undefined : setSpot} />
      <div className="flex flex-col gap-2 p-4 pt-2">
        {draft && spot && (
          <CommentForm
            artifact={artifact}
            image={image}
            draftName={draftName}
            text={draft.text}
            spot={spot}
            onChange={setDraft}
          />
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
              onClick={() =>
                setRemoving({
                  what: "image",
                  words: `${caption || attachment.name} leaves the board, with its comments.`,
                  change: { action: "remove_image", imageId },
                })
              }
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
                  onClick={() =>
                    setRemoving({
                      what: "comment",
                      words: comment.text,
                      change: { action: "remove_comment", imageId, commentId: comment.id },
                    })
                  }
                />
              )}
            </li>
          ))}
        </ol>
      </div>
      {removing && (
        <Confirm
          title={`Remove this ${removing.what}?`}
          action="Remove"
          run={() => saveChange(artifact, removing.change)}
          onClose={() => setRemoving(undefined)}
        >
          {removing.words}
        </Confirm>
      )}
      {captioning && (
        <EditLine
          artifact={artifact}
          draft={`caption.${artifact.id}.${imageId}`}
          label="Caption"
          current={caption}
          asChange={(typed) => ({ action: "caption", imageId, caption: typed })}
          onClose={() => setCaptioning(false)}
        />
      )}
    </article>
  );
}
