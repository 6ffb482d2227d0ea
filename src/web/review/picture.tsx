import type { ReactNode } from "react";
import type { FileContent } from "../../protocol/review.ts";
import { fileSize } from "../ui/words.ts";

/** A file that has no text: an image, or else only its size. */
export function Picture({ content: { image, bytes }, caption }: { content: FileContent; caption: string }): ReactNode {
  return (
    <figure className="flex min-w-0 flex-1 flex-col items-center gap-2 p-3 text-muted text-sm">
      {image && (
        <img
          alt={caption}
          src={`data:image/${image.type};base64,${image.base64}`}
          className="max-w-full border bg-sunken"
        />
      )}
      <figcaption className="wrap-anywhere text-center">
        {caption} · {fileSize(bytes)}
        {!image && " of binary data"}
      </figcaption>
    </figure>
  );
}
