import { useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Download, FileText, LoaderCircle } from "lucide-react";
import { lazy, type ReactNode, useState } from "react";
import type { Attachment } from "../../protocol/messages.ts";
import { attachmentQuery, isRasterImage, useObjectUrl } from "../connection/attachments.ts";
import { queryClient } from "../connection/queries.ts";
import { buttonClass } from "../ui/button.tsx";
import { OrElse } from "../ui/or-else.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { toast } from "../ui/toast.tsx";
import { fileSize, revealed } from "../ui/words.ts";

const ArtifactChip = lazy(() => import("../artifacts/artifact-chip.tsx"));

const PREVIEW = { width: 288, height: 288, bytes: 10 * 1024 * 1024, pixels: 64_000_000 };

interface Attached {
  roomId: string;
  attachment: Attachment;
}

export function Attachments({
  roomId,
  attachments,
  mine,
}: {
  roomId: string;
  attachments: Attachment[];
  mine: boolean;
}): ReactNode {
  if (attachments.length === 0) return null;
  return (
    <div className={clsx("flex max-w-full flex-wrap items-end gap-1", mine && "justify-end")}>
      {attachments.map((attachment) => {
        const View = isWorthPreviewing(attachment) ? Picture : FileButton;
        return <View key={attachment.id} roomId={roomId} attachment={attachment} />;
      })}
    </div>
  );
}

export function ArtifactChips({ roomId, ids }: { roomId: string; ids: string[] }): ReactNode {
  return ids.map((id) => (
    <OrElse key={id} plain={<span className={buttonClass()}>Shared work</span>}>
      <ArtifactChip roomId={roomId} artifactId={id} />
    </OrElse>
  ));
}

function isWorthPreviewing({ type, size, width, height }: Attachment): boolean {
  return isRasterImage(type) && size <= PREVIEW.bytes && (width ?? 0) * (height ?? 0) <= PREVIEW.pixels;
}

/** Takes its space before it loads, so that nothing moves when it does. */
function Picture({ roomId, attachment }: Attached): ReactNode {
  const [enlarged, setEnlarged] = useState(false);
  const { data, error } = useQuery(attachmentQuery(roomId, attachment));
  const url = useObjectUrl(data);
  if (error) return <FileButton roomId={roomId} attachment={attachment} />;
  const name = revealed(attachment.name);
  const [width, height] = [attachment.width || PREVIEW.width, attachment.height || PREVIEW.height];
  const scale = Math.min(1, PREVIEW.width / width, PREVIEW.height / height);
  return (
    <>
      <button
        type="button"
        aria-label={`View ${name}`}
        onClick={() => setEnlarged(true)}
        style={{ width: width * scale, height: height * scale }}
        className="min-h-11 min-w-11 max-w-full overflow-hidden rounded-2xl border bg-sunken"
      >
        {url && <img src={url} alt={name} className="size-full object-cover" />}
      </button>
      {enlarged && (
        <Sheet wide title={name} onClose={() => setEnlarged(false)}>
          <img src={url} alt={name} className="mx-auto max-h-[65dvh] rounded-lg" />
          <a href={url} download={attachment.name} className={buttonClass()}>
            <Download className="size-4" /> Save ({fileSize(attachment.size)})
          </a>
        </Sheet>
      )}
    </>
  );
}

const SAVE_BEGUN_MS = 60_000;

function FileButton({ roomId, attachment }: Attached): ReactNode {
  const saving = useMutation({
    async mutationFn() {
      const href = URL.createObjectURL(await queryClient.fetchQuery(attachmentQuery(roomId, attachment)));
      Object.assign(document.createElement("a"), { href, download: attachment.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), SAVE_BEGUN_MS);
    },
    onError: (error) => toast(error),
  });
  return (
    <button
      type="button"
      onClick={() => saving.mutate()}
      className="flex min-w-0 max-w-full items-center gap-3 rounded-2xl border bg-bubble py-2 pr-3.5 pl-3 text-left hover:bg-sunken"
    >
      <FileText className="size-6 shrink-0 text-accent-ink" strokeWidth={1.5} />
      <span className="min-w-0">
        <span className="wrap-anywhere block font-medium text-sm">{revealed(attachment.name)}</span>
        <span className="block text-muted text-xs">{fileSize(attachment.size)}</span>
      </span>
      {saving.isPending ? (
        <LoaderCircle className="size-4 shrink-0 animate-spin" />
      ) : (
        <Download role="img" aria-label="Save" className="size-4 shrink-0 text-muted" />
      )}
    </button>
  );
}
