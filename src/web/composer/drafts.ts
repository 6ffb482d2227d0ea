import { get, set } from "idb-keyval";
import { create } from "zustand";
import type { Message } from "../../protocol/messages.ts";
import { sessionStands } from "../connection/session.ts";

export interface DraftFile {
  clientId: string;
  name: string;
  bytes: Blob;
}

export interface Draft {
  text: string;
  replyTo: Message["replyTo"];
  files: DraftFile[];
  artifactIds: string[];
}

export const EMPTY_DRAFT: Draft = { text: "", replyTo: null, files: [], artifactIds: [] };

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
  const stored = await get<DraftFile[]>(filesKey(roomId));
  if (stored?.length) editDraft(roomId, () => ({ files: stored }));
}

export function editDraft(roomId: string, change: (draft: Draft) => Partial<Draft>): void {
  const before = useDrafts.getState()[roomId] ?? EMPTY_DRAFT;
  const { files, ...rest } = { ...before, ...change(before) };
  useDrafts.setState({ [roomId]: { ...rest, files } });
  if (!sessionStands()) return;
  localStorage.setItem(textKey(roomId), JSON.stringify(rest));
  if (files !== before.files) void set(filesKey(roomId), files);
}

/** Makes the message being written refer to an artifact. */
export function referToArtifact(roomId: string, artifactId: string): void {
  editDraft(roomId, ({ artifactIds }) => ({ artifactIds: [...new Set([...artifactIds, artifactId])] }));
}
