import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { MIB, readUpTo } from "../../local/input-limits.ts";
import { SealError } from "../seal-error.ts";

const MARKDOWN = /\.(?:md|markdown|mdc)$/i;
const SKIPPED_FOLDERS = [".git", ".canon", ".venv", "node_modules", "vendor", "worktrees"];
const MAX_FILES = 2000;

/** A Markdown file, or those under a folder, in order of name. Anything else gives `undefined`. */
export async function markdownFilesAt(path: string): Promise<string[] | undefined> {
  const isFolder = path !== "-" && (await stat(path).catch(() => undefined))?.isDirectory();
  if (!isFolder) return MARKDOWN.test(path) ? [path] : undefined;
  const files: string[] = [];
  const folders = [path];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      if (entry.isDirectory() && !SKIPPED_FOLDERS.includes(entry.name)) folders.push(join(folder, entry.name));
      // Not links, which could publish a file from outside the folder.
      if (entry.isFile() && MARKDOWN.test(entry.name)) files.push(join(folder, entry.name));
    }
    if (files.length > MAX_FILES) {
      throw new SealError(
        "too_large",
        `${path} holds more than ${MAX_FILES} Markdown files. Import its folders one by one.`,
      );
    }
  }
  if (files.length === 0) throw new SealError("empty_file", `${path} holds no Markdown files.`);
  return files.sort();
}

export async function readMarkdownFile(path: string): Promise<string> {
  const bytes = await readUpTo(MIB, createReadStream(path), "The file").catch((cause: NodeJS.ErrnoException) => {
    if (!cause.code) throw new SealError("too_large", cause.message, { cause });
    throw new SealError("unreadable_file", `Cannot read it (${cause.code}).`, { cause });
  });
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new SealError("unreadable_file", "It is not UTF-8 text. Save it as UTF-8.");
  return new TextDecoder().decode(bytes);
}
