import { queryOptions } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { type Attachment, messagesApi } from "../../protocol/messages.ts";
import { hub } from "./session.ts";

export function isRasterImage(type: string): boolean {
  return /^image\/(png|jpeg|gif|webp)$/.test(type);
}

/** A blob's URL has the app's own origin, so anything but a raster image loses the type that could make it run. */
export function inert(bytes: Blob, type: string): Blob {
  return new Blob([bytes], { type: isRasterImage(type) ? type : "application/octet-stream" });
}

/** A download needs the page secret, which a plain `src` or `href` cannot send. */
export function attachmentQuery(roomId: string, { id, type }: Pick<Attachment, "id" | "type">) {
  return queryOptions({
    queryKey: ["attachment", id],
    queryFn: async ({ signal }) =>
      inert(await hub.call(messagesApi.download, { params: { id: roomId, attachmentId: id }, signal }), type),
    staleTime: "static",
  });
}

export function useObjectUrl(blob: Blob | undefined): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    if (!blob) return;
    const made = URL.createObjectURL(blob);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [blob]);
  return blob && url;
}
