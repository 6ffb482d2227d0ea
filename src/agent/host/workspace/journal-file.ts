import { join } from "node:path";
import { z } from "zod";
import { formatVersion, readJsonFile } from "../../../local/json-file.ts";

const KEPT_TURNS = 100;
const KEPT_DISCARDS = 20;
export const KEPT_MS = 30 * 24 * 3_600_000;

/** A session as it stood at the end of its last kept turn. */
export const conversation = z.object({
  checkpoint: z.object({ sessionId: z.string(), messageId: z.string() }).optional(),
  /** It knows the room up to this message. */
  seenSeq: z.number(),
});
const conversations = z.object({ beganAtSeq: z.number(), owner: conversation, guest: conversation });
export type Conversations = z.infer<typeof conversations>;

const step = z.object({
  before: z.string(),
  after: z.string(),
  at: z.number(),
  paths: z.array(z.string()).optional(),
  spared: z.array(z.string()).optional(),
});
const inPlace = z.object({ project: z.string(), directory: z.string() });

const keptTurn = inPlace.extend({
  id: z.string(),
  /** Of its message. */
  seq: z.number(),
  at: z.number(),
  /** As they stood when it began. */
  conversations,
  /** The snapshot from before its first writing call, until the one after it has been taken. */
  open: z
    .object({ tree: z.string(), unread: z.array(z.tuple([z.string(), z.string()])), ignored: z.array(z.string()) })
    .optional(),
  step: step.optional(),
  /** The files that it changed and that no snapshot holds. */
  unkept: z.array(z.object({ path: z.string(), status: z.enum(["added", "modified", "deleted"]) })).optional(),
  /** Why it has no snapshot, although it may have written. */
  problem: z.string().optional(),
  undone: z.boolean().optional(),
});
export type KeptTurn = z.infer<typeof keptTurn>;

const entry = z.object({ mode: z.string(), id: z.string() });

const journalFile = z.object({
  version: formatVersion(1),
  /** Oldest first. */
  turns: z.array(keptTurn),
  /** Those made since the last turn ran, oldest first, with the conversations as they stood before each. */
  undos: z.array(inPlace.extend({ turnIds: z.array(z.string()), conversations, step: step.optional() })),
  /** `staged` is what the project's index had for the paths, if the discard changed that. */
  discards: z.array(inPlace.extend({ id: z.string(), step, staged: z.array(z.tuple([z.string(), entry])).optional() })),
  /** The messages whose turns are undone, which no later prompt is told of. */
  undoneSeqs: z.array(z.number()),
});
export type JournalFile = z.infer<typeof journalFile>;

export function journalPath(store: string, roomId: string): string {
  return join(store, "rooms", `${encodeURIComponent(roomId)}.json`);
}

/** Without what has expired. */
export async function readJournal(path: string): Promise<JournalFile> {
  const stored = await readJsonFile(path, journalFile);
  return trimmed(stored ?? { version: 1, turns: [], undos: [], discards: [], undoneSeqs: [] });
}

export function trimmed(file: JournalFile): JournalFile {
  const recent = (at: number): boolean => at > Date.now() - KEPT_MS;
  const turns = file.turns.filter(({ at }) => recent(at)).slice(-KEPT_TURNS);
  return {
    ...file,
    turns,
    undos: file.undos.filter(({ turnIds }) => turns.some(({ id }) => id === turnIds[0])),
    discards: file.discards.filter(({ step }) => recent(step.at)).slice(-KEPT_DISCARDS),
    undoneSeqs: file.undoneSeqs.slice(-KEPT_TURNS),
  };
}

/** The snapshots that it still needs. */
export function treesIn({ turns, undos, discards }: JournalFile): { directory: string; tree: string }[] {
  return [...turns, ...undos, ...discards].flatMap((each) => {
    const trees = [each.step?.before, each.step?.after, "open" in each ? each.open?.tree : undefined];
    return trees.flatMap((tree) => (tree ? { directory: each.directory, tree } : []));
  });
}
