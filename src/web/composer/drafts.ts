import { get, set } from "idb-keyval";
import { create } from "zustand";
import type { OutgoingFile } from "../../client/outbox.ts";
import type { Message } from "../../protocol/messages.ts";
import { sessionStands } from "../connection/session.ts";
import { toast } from "../ui/toast.tsx";

export interface Draft {
  text: string;
  replyTo: Message["replyTo"];
  files: OutgoingFile[];
  artifactIds: string[];
}

const EMPTY_DRAFT: Draft = { text: "", replyTo: null, files: [], artifactIds: [] };

const useDrafts = create<Record<string, Draft>>(() => ({}));

/** Text is stored at once on every key, so a reload loses none. Files go to IndexedDB, which takes blobs. */
const textKey = (roomId: string): string => `canon.draft.v1.${roomId}`;
const filesKey = (roomId: string): string => `draft-files.v1.${roomId}`;

export function useDraft(roomId: string): Draft {
  return useDrafts((drafts) => drafts[roomId] ?? EMPTY_DRAFT);
}

export async function restoreDraft(roomId: string): Promise<void> {
  if (useDrafts.getState()[roomId]) return;
  useDrafts.setState({ [roomId]: { ...EMPTY_DRAFT, ...JSON.parse(localStorage.getItem(textKey(roomId)) ?? "{}") } });
  const stored = await get<OutgoingFile[]>(filesKey(roomId));
  if (stored?.length) editDraft(roomId, ({ files }) => ({ files: [...stored, ...files] }));
}

export function editDraft(roomId: string, change: (draft: Draft) => Partial<Draft>): void {
  const before = draftOf(roomId);
  useDrafts.setState({ [roomId]: { ...before, ...change(before) } });
  store(roomId, before);
}

/** Empties the composer at once, but keeps the stored draft until `keep` has put it somewhere safe. */
export async function handOverDraft(roomId: string, keep: (draft: Draft) => Promise<unknown>): Promise<void> {
  const draft = draftOf(roomId);
  if (isBlank(draft)) return;
  useDrafts.setState({ [roomId]: EMPTY_DRAFT });
  await keep(draft).catch((error: unknown) => {
    takeBack(roomId, draft);
    throw error;
  });
  store(roomId, draft);
}

/** Returns an unsent message to the composer, ahead of anything written since. */
export function takeBack(roomId: string, unsent: Draft): void {
  editDraft(roomId, (since) => ({
    text: [unsent.text, since.text].filter(Boolean).join("\n"),
    replyTo: since.replyTo ?? unsent.replyTo,
    files: [...unsent.files, ...since.files],
    artifactIds: [...new Set([...unsent.artifactIds, ...since.artifactIds])],
  }));
}

export function isBlank({ text, files, artifactIds }: Draft): boolean {
  return !text.trim() && files.length === 0 && artifactIds.length === 0;
}

function draftOf(roomId: string): Draft {
  return useDrafts.getState()[roomId] ?? EMPTY_DRAFT;
}

function store(roomId: string, before: Draft): void {
  if (!sessionStands()) return;
  const { files, ...rest } = draftOf(roomId);
  localStorage.setItem(textKey(roomId), JSON.stringify(rest));
  if (files !== before.files) set(filesKey(roomId), files).catch(toast);
}

/** Makes the message being written refer to an artifact. */
export function referToArtifact(roomId: string, artifactId: string): void {
  editDraft(roomId, ({ artifactIds }) => ({ artifactIds: [...new Set([...artifactIds, artifactId])] }));
}
