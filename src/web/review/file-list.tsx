import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Check, MessageSquare } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ChangedFile } from "../../protocol/review.ts";
import { LineCounts } from "../room/turn-footer.tsx";
import { Button } from "../ui/button.tsx";
import { counted, revealed } from "../ui/words.ts";
import { isWritten, useComments, useMarks } from "./drafts.ts";
import { FilePath } from "./file-path.tsx";
import type { Reviewed } from "./queries.ts";

const PAGE = 200;

const OPAQUE = {
  binary: "binary",
  unread: "too large to show",
  repository: "a repository of its own",
  denied: "hidden by a deny rule",
};
const STATUS = { added: "new", deleted: "deleted", modified: "", renamed: "" };

export function noteOn({ status, oldPath, opaque, conflicted }: ChangedFile): string {
  const notes = [
    conflicted && "in conflict",
    STATUS[status],
    oldPath && `was ${revealed(oldPath)}`,
    opaque && OPAQUE[opaque],
  ];
  return notes.filter(Boolean).join(", ");
}

/** With `choosing`, each file has a box that says whether a commit takes it. */
export function FileList({
  reviewed,
  files,
  open,
  choosing,
}: {
  reviewed: Reviewed;
  files: ChangedFile[];
  open?: string;
  choosing: boolean;
}): ReactNode {
  const { roomId, handle, scope } = reviewed;
  const [viewed, leftOut] = [useMarks("viewed", reviewed), useMarks("left-out", reviewed)];
  const comments = useComments(reviewed)[0].filter(isWritten);
  const [limit, setLimit] = useState(PAGE);
  const total = (side: "added" | "removed"): number => files.reduce((sum, file) => sum + file[side], 0);
  const box = (label: string, paths: string[]): ReactNode =>
    choosing && (
      <label className="-mr-3 grid w-11 shrink-0 place-items-center self-stretch">
        <input
          type="checkbox"
          aria-label={label}
          className="size-4 accent-accent"
          checked={!paths.some(leftOut.has)}
          onChange={({ target }) => leftOut.set(paths, !target.checked)}
        />
      </label>
    );
  return (
    <div className="bg-surface">
      <div className="flex min-h-11 items-center border-b text-muted text-sm">
        {box(
          "Commit every file",
          files.map(({ path }) => path),
        )}
        <p className="flex flex-1 items-center gap-2 px-3 tabular-nums">
          {counted(files.length, "file")} <LineCounts added={total("added")} removed={total("removed")} />
          <span className="ml-auto">{files.filter(({ version }) => viewed.has(version)).length} viewed</span>
        </p>
      </div>
      <ul aria-label="Changed files" className="divide-y border-b">
        {files.slice(0, limit).map((file) => (
          <li key={file.path} className={clsx("flex", file.path === open && "bg-accent-soft")}>
            {box(`Commit ${file.path}`, [file.path])}
            <Link
              to="/rooms/$roomId/agents/$handle/diff"
              params={{ roomId, handle }}
              search={{ scope, file: file.path }}
              replace={open !== undefined}
              className="flex min-h-12 min-w-0 flex-1 items-center gap-2 px-3 py-1.5 text-xs tabular-nums -outline-offset-2 hover:bg-sunken/60"
            >
              <FilePath path={file.path} note={noteOn(file)} />
              {comments.some(({ path }) => path === file.path) && (
                <MessageSquare role="img" aria-label="Has comments" className="size-4 shrink-0 text-accent-ink" />
              )}
              {file.added + file.removed > 0 && <LineCounts {...file} />}
              <span className="size-4 shrink-0">
                {viewed.has(file.version) && <Check role="img" aria-label="Viewed" className="size-4 text-good-ink" />}
              </span>
            </Link>
          </li>
        ))}
      </ul>
      {files.length > limit && (
        <Button variant="quiet" className="w-full" onClick={() => setLimit(limit + 5 * PAGE)}>
          Show more: {counted(files.length - limit, "file")} left
        </Button>
      )}
    </div>
  );
}
