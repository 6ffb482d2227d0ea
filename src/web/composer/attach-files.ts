import { newClientId } from "../../client/client-id.ts";
import { LIMITS } from "../../protocol/values.ts";
import { toast } from "../ui/toast.tsx";
import { fileSize } from "../ui/words.ts";
import { editDraft } from "./drafts.ts";

/** Adds what fits to the room's draft, and says why anything does not. Returns whether there were any files. */
export function attachFiles(roomId: string, chosen: FileList | null): boolean {
  const offered = [...(chosen ?? [])];
  for (const file of offered) {
    editDraft(roomId, ({ files }) => {
      const problem = whyNot(file, files.length);
      if (problem) toast(problem);
      return problem ? {} : { files: [...files, { clientId: newClientId(), name: file.name, bytes: file }] };
    });
  }
  return offered.length > 0;
}

function whyNot({ name, size }: File, attached: number): string | undefined {
  if (size > LIMITS.attachmentBytes) return `${name} is over the limit of ${fileSize(LIMITS.attachmentBytes)}.`;
  if (attached >= LIMITS.attachmentsPerMessage) return `A message takes up to ${LIMITS.attachmentsPerMessage} files.`;
  return undefined;
}
