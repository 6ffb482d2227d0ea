import { FileText, X } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { OutgoingFile } from "../../client/outbox.ts";
import { inert, isRasterImage, useObjectUrl } from "../connection/attachments.ts";
import { IconButton } from "../ui/button.tsx";
import { fileSize, revealed } from "../ui/words.ts";

/** A file that is still on this device. */
export function FileChip({ file: { name, bytes }, onRemove }: { file: OutgoingFile; onRemove?(): void }): ReactNode {
  const thumbnail = useObjectUrl(
    useMemo(() => (isRasterImage(bytes.type) ? inert(bytes, bytes.type) : undefined), [bytes]),
  );
  return (
    <div className="flex h-12 max-w-60 shrink-0 items-center gap-2 rounded-xl border bg-surface pl-1.5">
      {thumbnail ? (
        <img src={thumbnail} alt="" className="size-9 shrink-0 rounded-lg object-cover" />
      ) : (
        <FileText className="mx-1.5 size-6 shrink-0 text-accent-ink" strokeWidth={1.5} />
      )}
      <div className="min-w-0 last:pr-3">
        <p className="truncate font-medium text-sm">{revealed(name)}</p>
        <p className="text-muted text-xs">{fileSize(bytes.size)}</p>
      </div>
      {onRemove && <IconButton icon={X} label={`Remove ${name}`} className="*:size-4" onClick={onRemove} />}
    </div>
  );
}
