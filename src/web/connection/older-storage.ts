import { del, get, keys, set } from "idb-keyval";
import type { OutboxEntry, OutgoingFile } from "../../client/outbox.ts";
import { toast } from "../ui/toast.tsx";
import { keepDraft } from "./drafts.ts";
import { toStored } from "./stored-files.ts";

const NOTE = "canon.memory-draft.v1.";

/** Moves what an older app stored to where this one looks. Whatever cannot be moved stays for the next start. */
export async function moveOlderStorage(): Promise<void> {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(NOTE))) {
    const text = localStorage.getItem(key);
    localStorage.removeItem(key);
    if (text) keepDraft(`memory.${key.slice(NOTE.length)}`, { text, createdAt: new Date().toISOString() });
  }
  for (const key of await keys<string>()) {
    if (key.startsWith("draft-files.v1.")) await move<OutgoingFile[]>(key, toStored).catch(toast);
    if (key.startsWith("outbox.v1."))
      await move<OutboxEntry>(key, async (entry) => ({ ...entry, files: await toStored(entry.files) })).catch(toast);
  }
}

async function move<Old>(key: string, convert: (old: Old) => Promise<unknown>): Promise<void> {
  const old = await get<Old>(key);
  if (old) await set(key.replace(".v1.", ".v2."), await convert(old));
  await del(key);
}
