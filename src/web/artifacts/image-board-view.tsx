import { useMutation } from "@tanstack/react-query";
import { ImagePlus, Images } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { newClientId } from "../../client/client-id.ts";
import type { Artifact, ImageBoard } from "../../protocol/artifacts.ts";
import { messagesApi } from "../../protocol/messages.ts";
import { queryClient } from "../connection/queries.ts";
import { hub } from "../connection/session.ts";
import { Button } from "../ui/button.tsx";
import { Empty, Problem } from "../ui/states.tsx";
import { ImageCard } from "./image-card.tsx";
import type { ViewProps } from "./kinds.tsx";
import { artifactQuery, saveChange } from "./queries.ts";

export function ImageBoardView({ artifact, content: { images }, readOnly }: ViewProps<ImageBoard>): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const adding = useMutation({ mutationFn: (files: File[]) => addAll(artifact, files) });
  return (
    <>
      {images.length === 0 && (
        <Empty icon={Images} title="No images yet">
          Add one, then tap a spot on it to pin a comment there.
        </Empty>
      )}
      {images.map((image) => (
        <ImageCard key={image.id} artifact={artifact} image={image} readOnly={readOnly} />
      ))}
      <Problem error={adding.error} />
      {!readOnly && (
        <Button variant="primary" icon={ImagePlus} busy={adding.isPending} onClick={() => picker.current?.click()}>
          Add images
        </Button>
      )}
      <input
        ref={picker}
        type="file"
        accept="image/png,image/jpeg,image/gif,image/webp"
        multiple
        hidden
        onChange={({ target }) => {
          adding.mutate([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

/** One file that is refused does not keep the others out. */
async function addAll({ roomId, id }: Artifact, files: File[]): Promise<void> {
  const problems: string[] = [];
  for (const file of files) {
    try {
      const query = { clientId: newClientId(), name: file.name };
      const attachment = await hub.call(messagesApi.upload, { params: { id: roomId }, query, body: file });
      const board = await queryClient.fetchQuery(artifactQuery(roomId, id));
      await saveChange(board, { action: "add_image", attachmentId: attachment.id, caption: "" });
    } catch (error) {
      const { message } = error as Error;
      problems.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
    }
  }
  if (problems.length > 0) throw new Error(problems.join(" "));
}
