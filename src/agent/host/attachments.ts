import type { Attachment } from "../../client/index.ts";
import type { PromptPart } from "../../runtime/runtime.ts";
import { download, type MediaSource } from "../verbs/media.ts";

const MIB = 1024 * 1024;
const MAX_DOWNLOAD_BYTES = 10 * MIB;
/** Encoded, this stays under the 10 MB that Anthropic's API takes for one image. */
const MAX_NATIVE_IMAGE_BYTES = 7 * MIB;
/** The API takes 32 MB in a request. The rest is left for the system prompt, the tools and framing. */
const PROMPT_BUDGET_BYTES = 30_000_000;
const BLOCK_FRAMING_BYTES = 100;

export type Handling = "native" | "path" | "fetch";

/** How each attachment reaches the model: as an image in the prompt, by its local path, or on request. */
export function planAttachments(attachments: Pick<Attachment, "type" | "size">[], textBytes: number): Handling[] {
  let left = PROMPT_BUDGET_BYTES - textBytes;
  return attachments.map(({ type, size }) => {
    if (size > MAX_DOWNLOAD_BYTES) return "fetch";
    const encoded = 4 * Math.ceil(size / 3) + BLOCK_FRAMING_BYTES;
    if (!type.startsWith("image/") || size > MAX_NATIVE_IMAGE_BYTES || encoded > left) return "path";
    left -= encoded;
    return "native";
  });
}

export async function attachmentParts(
  source: MediaSource,
  attachments: Attachment[],
  textBytes: number,
): Promise<PromptPart[]> {
  if (attachments.length === 0) return [];
  const plan = planAttachments(attachments, textBytes);
  const images: PromptPart[] = [];
  const lines = ["Attached to the message:"];
  for (const [index, attachment] of attachments.entries()) {
    const { id, name, size, type } = attachment;
    if (plan[index] === "fetch") {
      lines.push(JSON.stringify({ id, name, size, note: "Too large to download unasked. Use fetch_attachment." }));
      continue;
    }
    const { path, bytes } = await download(source, attachment);
    lines.push(JSON.stringify({ id, name, size, path }));
    if (plan[index] === "native") images.push({ kind: "image", mediaType: type, base64: bytes.toString("base64") });
  }
  return [...images, { kind: "text", text: lines.join("\n") }];
}
