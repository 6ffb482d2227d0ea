import { z } from "zod";
import { useDraft } from "../connection/drafts.ts";
import { type LineComment, lineComment } from "./comment.ts";
import type { Where } from "./queries.ts";

const MAX_MARKS = 5_000;

const comments = z.array(lineComment);
const names = z.array(z.string());

/** The comments that have not been sent. One that is being started has no text yet. */
export function useComments({ roomId, handle }: Where): [LineComment[], (comments: LineComment[]) => void] {
  const [kept = [], keep] = useDraft(`comments.${roomId}.${handle}`, comments);
  return [kept, (next) => keep(next.length > 0 ? next : undefined)];
}

export const isWritten = ({ text }: LineComment): boolean => text.trim() !== "";

export interface Marks {
  has(name: string): boolean;
  set(names: string[], on: boolean): void;
}

/** `viewed` holds versions, so a file that changes again is no longer marked. `left-out` holds paths. */
export function useMarks(kind: "viewed" | "left-out", { roomId, handle }: Where): Marks {
  const [kept = [], keep] = useDraft(`${kind}.${roomId}.${handle}`, names);
  const marked = new Set(kept);
  return {
    has: (name) => marked.has(name),
    set(changed, on) {
      for (const name of changed) marked[on ? "add" : "delete"](name);
      keep(marked.size > 0 ? [...marked].slice(kind === "viewed" ? -MAX_MARKS : 0) : undefined);
    },
  };
}
