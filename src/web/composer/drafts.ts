import { get, set } from "idb-keyval";
import { z } from "zod";
import { create } from "zustand";
import type { OutboxEntry, OutgoingFile } from "../../client/outbox.ts";
import { message } from "../../protocol/messages.ts";
import { hideDraft, keepDraft, readDraft, useDraft } from "../connection/drafts.ts";
import { sessionStands } from "../connection/session.ts";
import { fromStored, type StoredFile, toStored } from "../connection/stored-files.ts";
import { toast } from "../ui/toast.tsx";

const typedMessage = z.object({
  text: z.string(),
  replyTo: message.shape.replyTo,
  artifactIds: z.array(z.string()),
  /** Messages that were taken back on their way, which the hub may have all the same. `ids` are of files and artifacts. */
  inDoubt: z.array(z.object({ clientId: z.string(), text: z.string(), ids: z.array(z.string()) })).default([]),
});

export type Draft = z.infer<typeof typedMessage> & { files: OutgoingFile[] };

const EMPTY: Draft = { text: "", replyTo: null, files: [], artifactIds: [], inDoubt: [] };

/** A message's draft is named by its room. Its files are too large for that storage, and go to IndexedDB. */
const useFiles = create<Record<string, OutgoingFile[]>>(() => ({}));
const filesKey = (roomId: string): string => `draft-files.v2.${roomId}`;
const otherTabs = new BroadcastChannel("canon.draft-files.v1");
let storing: Promise<unknown> = Promise.resolve();

otherTabs.onmessage = async ({ data: roomId }: MessageEvent<string>) => {
  useFiles.setState({ [roomId]: await storedFiles(roomId) });
};

export function useMessageDraft(roomId: string): Draft {
  const [typed = EMPTY] = useDraft(roomId, typedMessage);
  return { ...typed, files: useFiles((files) => files[roomId] ?? EMPTY.files) };
}

export async function restoreFiles(roomId: string): Promise<void> {
  if (useFiles.getState()[roomId]) return;
  useFiles.setState({ [roomId]: [] });
  const stored = await storedFiles(roomId);
  if (stored.length > 0) editDraft(roomId, ({ files }) => ({ files: [...stored, ...files] }));
}

export function editDraft(roomId: string, change: (draft: Draft) => Partial<Draft>): void {
  const before = draftOf(roomId);
  const { files, ...typed } = { ...before, ...change(before) };
  keepDraft(roomId, typed);
  if (files === before.files) return;
  useFiles.setState({ [roomId]: files });
  storeFiles(roomId);
}

/**
 * Empties the composer at once, but keeps the stored draft until `keep` has put it somewhere safe. A message in doubt
 * that is sent again unchanged keeps its id, so that the room gets it once.
 */
export async function handOverDraft(
  roomId: string,
  keep: (draft: Omit<Draft, "inDoubt">, clientId: string | undefined) => Promise<unknown>,
): Promise<void> {
  const { inDoubt, ...draft } = draftOf(roomId);
  if (isBlank(draft)) return;
  hideDraft(roomId);
  useFiles.setState({ [roomId]: [] });
  const same = inDoubt.find(({ text, ids }) => text === draft.text && `${ids}` === `${idsIn(draft)}`);
  await keep(draft, same?.clientId).catch((error: unknown) => {
    editDraft(roomId, (since) => ({ ...joined(draft, since), inDoubt }));
    throw error;
  });
  editDraft(roomId, () => ({}));
  if (draft.files.length > 0) storeFiles(roomId);
}

/** Returns an unsent message to the composer, ahead of anything written since. */
export function takeBack(entry: OutboxEntry): void {
  const { roomId, clientId, text, refusal } = entry;
  const doubt = refusal === null ? [{ clientId, text, ids: idsIn(entry) }] : [];
  editDraft(roomId, (since) => ({ ...joined(entry, since), inDoubt: [...since.inDoubt, ...doubt] }));
}

/** The same for one that was delivered, and is being withdrawn. */
export function putBack(roomId: string, contents: Contents): void {
  editDraft(roomId, (since) => joined(contents, since));
}

/** Takes a message that had arrived after all out of the draft again, unless it has been edited there. */
export function settleDoubt(roomId: string, { clientId, text: sent, ids }: Draft["inDoubt"][number]): void {
  editDraft(roomId, (draft) => {
    const text = `\n${draft.text}\n`.replace(`\n${sent}\n`, "\n").slice(1, -1);
    return {
      text,
      replyTo: text ? draft.replyTo : null,
      files: draft.files.filter((file) => !ids.includes(file.clientId)),
      artifactIds: draft.artifactIds.filter((id) => !ids.includes(id)),
      inDoubt: draft.inDoubt.filter((each) => each.clientId !== clientId),
    };
  });
}

/** Makes the message being written refer to an artifact. */
export function referToArtifact(roomId: string, artifactId: string): void {
  editDraft(roomId, ({ artifactIds }) => ({ artifactIds: [...new Set([...artifactIds, artifactId])] }));
}

type Contents = Omit<Draft, "inDoubt">;

export function isBlank({ text, files, artifactIds }: Contents): boolean {
  return !text.trim() && files.length === 0 && artifactIds.length === 0;
}

function joined(first: Contents, second: Contents): Contents {
  return {
    text: [first.text, second.text].filter(Boolean).join("\n"),
    replyTo: second.replyTo ?? first.replyTo,
    files: [...first.files, ...second.files],
    artifactIds: [...new Set([...first.artifactIds, ...second.artifactIds])],
  };
}

function idsIn({ files, artifactIds }: Contents): string[] {
  return [...files.map(({ clientId }) => clientId), ...artifactIds];
}

function draftOf(roomId: string): Draft {
  return { ...(readDraft(roomId, typedMessage) ?? EMPTY), files: useFiles.getState()[roomId] ?? EMPTY.files };
}

async function storedFiles(roomId: string): Promise<OutgoingFile[]> {
  return fromStored((await get<StoredFile[]>(filesKey(roomId))) ?? []);
}

function storeFiles(roomId: string): void {
  async function store(): Promise<void> {
    const files = await toStored(draftOf(roomId).files);
    if (!sessionStands()) return;
    await set(filesKey(roomId), files);
    otherTabs.postMessage(roomId);
  }
  storing = storing.then(store).catch(toast);
}
