import { imageDimensionsFromData } from "image-dimensions";
import type { Git } from "../../../core/git.ts";
import { type FileContent, fileContent } from "../../../protocol/review.ts";
import { MAX_FILE_BYTES } from "./on-disk.ts";

const MAX_TEXT_BYTES = 1024 * 1024;
export const MAX_IMAGE_BYTES = 5 * 1024 * 1024;

export async function blobContent(git: Git, id: string): Promise<FileContent> {
  const bytes = Number(await git(["cat-file", "-s", id]));
  if (bytes > MAX_FILE_BYTES) return { text: "", truncated: true, bytes, binary: true };
  return contentOf((await git.bytes(["cat-file", "blob", id])).subarray(0, MAX_IMAGE_BYTES), bytes);
}

/** A file as the app can show it. `start` is all of it, or the first `MAX_IMAGE_BYTES` of its `bytes`. */
export function contentOf(start: Buffer, bytes: number): FileContent {
  const opaque = { text: "", truncated: false, bytes, binary: true };
  const type = fileContent.shape.image
    .unwrap()
    .shape.type.safeParse(imageDimensionsFromData(new Uint8Array(start))?.type).data;
  if (type) return bytes > start.length ? opaque : { ...opaque, image: { type, base64: start.toString("base64") } };
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[start.toString("hex", 0, 2)];
  if (!encoding && start.subarray(0, 8_000).includes(0)) return opaque;
  const truncated = bytes > MAX_TEXT_BYTES;
  return {
    text: new TextDecoder(encoding).decode(start.subarray(0, MAX_TEXT_BYTES), { stream: truncated }),
    truncated,
    bytes,
  };
}
