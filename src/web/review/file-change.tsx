import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { FileText, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ChangedFile } from "../../protocol/review.ts";
import { LineCounts } from "../room/turn-footer.tsx";
import { IconButton, iconButtonClass } from "../ui/button.tsx";
import { Loaded } from "../ui/states.tsx";
import { DiffView } from "./diff-view.tsx";
import { DiscardSheet } from "./discard.tsx";
import { useMarks } from "./drafts.ts";
import { noteOn } from "./file-list.tsx";
import { FilePath } from "./file-path.tsx";
import { Picture } from "./picture.tsx";
import { patchQuery, type Reviewed, sideQuery } from "./queries.ts";
import { Remark } from "./remark.tsx";

const WHY_NOT_SHOWN = {
  unread: "This file is over 10 MB, or cannot be read, so its content is not shown.",
  repository: "This folder is a git repository of its own. A commit leaves it out.",
  denied: "A deny rule of the project names this file, so its content is not shown.",
};

interface FileChangeProps {
  reviewed: Reviewed;
  file: ChangedFile;
  isOwner: boolean;
  split: boolean;
  onDiscarded(): void;
}

export function FileChange(props: FileChangeProps): ReactNode {
  const { reviewed, file, isOwner, onDiscarded } = props;
  const viewed = useMarks("viewed", reviewed);
  const [discarding, setDiscarding] = useState(false);
  const ordinary = isOwner && (!file.opaque || file.opaque === "binary");
  return (
    <section aria-label={file.path} className="border-b">
      <div className="sticky top-0 z-1 flex min-h-12 items-center gap-1 border-b bg-surface pr-1 pl-3 text-xs tabular-nums">
        <FilePath path={file.path} note={noteOn(file)} />
        {file.added + file.removed > 0 && <LineCounts {...file} />}
        <label className="flex min-h-11 items-center gap-1.5 px-2 text-muted">
          <input
            type="checkbox"
            className="size-4 accent-accent"
            checked={viewed.has(file.version)}
            onChange={({ target }) => viewed.set([file.version], target.checked)}
          />
          Viewed
        </label>
        {ordinary && file.status !== "deleted" && (
          <Link
            to="/rooms/$roomId/agents/$handle/files"
            params={reviewed}
            search={{ path: file.path }}
            aria-label="Open the whole file"
            title="Open the whole file"
            className={iconButtonClass}
          >
            <FileText className="size-5" />
          </Link>
        )}
        {ordinary && reviewed.scope !== "branch" && (
          <IconButton icon={Undo2} label="Discard this change" onClick={() => setDiscarding(true)} />
        )}
      </div>
      {file.opaque === "binary" ? (
        <div className="flex items-start bg-surface">
          {file.status !== "added" && <Side {...props} side="before" />}
          {file.status !== "deleted" && <Side {...props} side="after" />}
        </div>
      ) : file.opaque ? (
        <Remark>{WHY_NOT_SHOWN[file.opaque]}</Remark>
      ) : (
        <Lines {...props} />
      )}
      {discarding && (
        <DiscardSheet reviewed={reviewed} file={file} onDone={onDiscarded} onClose={() => setDiscarding(false)} />
      )}
    </section>
  );
}

function Lines({ reviewed, file, split, isOwner }: FileChangeProps): ReactNode {
  return (
    <Loaded query={useQuery(patchQuery(reviewed, file))}>
      {(diff) => {
        const mode = /^new mode (\d+)$/m.exec(diff.patch)?.[1];
        return (
          <>
            {mode && <Remark>{mode === "100755" ? "It is now executable." : "It is no longer executable."}</Remark>}
            {!mode && file.added + file.removed === 0 && <Remark>No line has changed.</Remark>}
            <DiffView
              reviewed={reviewed}
              file={file}
              diff={diff}
              split={split && file.status !== "added" && file.status !== "deleted"}
              expands={isOwner}
            />
            {diff.truncated && (
              <Remark>This diff is too long to show whole. A commit of the file includes the rest.</Remark>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Side({ reviewed, file, side }: FileChangeProps & { side: "before" | "after" }): ReactNode {
  return (
    <Loaded query={useQuery(sideQuery(reviewed, file, side))}>
      {(content) => <Picture content={content} caption={side === "before" ? "Before" : "After"} />}
    </Loaded>
  );
}
