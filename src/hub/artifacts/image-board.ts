import { conflict, forbidden, HttpError, invalid, notFound } from "../../http/http-error.ts";
import { ARTIFACT_LIMITS, type ArtifactChange, type BoardImage, type ImageBoard } from "../../protocol/artifacts.ts";
import type { Attachment } from "../../protocol/messages.ts";
import { type Changed, counted, type Occasion, wrongKind } from "./rules.ts";

export function addImage(
  board: ImageBoard,
  attachment: Attachment,
  caption: string,
  { by, version }: Occasion,
): Changed<ImageBoard> {
  if (!attachment.type.startsWith("image/")) throw invalid(`${attachment.name} is not a PNG, JPEG, GIF or WebP image.`);
  if (board.images.length >= ARTIFACT_LIMITS.images) {
    throw conflict("artifact_full", `A board holds up to ${ARTIFACT_LIMITS.images} images. Start another.`);
  }
  const image = { id: `image_${version}`, attachment, caption, by, comments: [] };
  return { content: { ...board, images: [...board.images, image] }, summary: `Added ${attachment.name}` };
}

export function changeBoard(board: ImageBoard, change: ArtifactChange, occasion: Occasion): Changed<ImageBoard> {
  if (!("imageId" in change)) {
    throw wrongKind(change, "an image board", "add_image, caption, comment, remove_image and remove_comment");
  }
  const { by, at, version } = occasion;
  const image = board.images.find(({ id }) => id === change.imageId);
  if (!image) throw new HttpError(404, "not_found", `There is no image ${change.imageId} on this board.`);
  const becomes = (summary: string, ...replacement: BoardImage[]): Changed<ImageBoard> => ({
    content: { ...board, images: board.images.flatMap((each) => (each === image ? replacement : each)) },
    summary: `${summary} ${image.attachment.name}`,
  });
  switch (change.action) {
    case "caption":
      return becomes("Captioned", { ...image, caption: change.caption });
    case "comment": {
      const comment = { id: `comment_${version}`, x: change.x, y: change.y, text: change.text, by, at };
      return becomes("Commented on", { ...image, comments: [...image.comments, comment] });
    }
    case "remove_image":
      requireRightToRemove(image, occasion);
      return becomes("Removed");
    case "remove_comment": {
      const comment = image.comments.find(({ id }) => id === change.commentId);
      if (!comment) throw notFound("comment");
      requireRightToRemove(comment, occasion);
      const comments = image.comments.filter((each) => each !== comment);
      return becomes("Removed a comment from", { ...image, comments });
    }
  }
}

export function boardStatus({ images }: ImageBoard): string {
  const comments = images.flatMap((image) => image.comments).length;
  return counted(images.length, "image") + (comments > 0 ? `, ${counted(comments, "comment")}` : "");
}

function requireRightToRemove(thing: Pick<BoardImage, "by">, { by, makerId }: Occasion): void {
  if (by.id === thing.by.id || by.id === makerId) return;
  throw forbidden(`Only @${thing.by.handle}, who added it, or the board's maker can remove it.`);
}
