import { readFile, stat } from "node:fs/promises";
import { relative } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { z } from "zod";
import { isInside } from "../../local/paths.ts";
import type { Preview } from "../../protocol/cards.ts";
import type { ToolCall } from "../../runtime/types.ts";
import { pathOf, READING_TOOLS } from "./call-paths.ts";

const MAX_DIFFED_BYTES = 2 * 1024 * 1024;
const MAX_DIFF_MS = 1_000;

// Strict, so that a call with a field we do not know is shown whole, and nothing is approved unseen.
const command = z.strictObject({
  command: z.string(),
  description: z.string().optional(),
  timeout: z.number().optional(),
});
const write = z.strictObject({ file_path: z.string(), content: z.string() });
const edit = z.strictObject({
  file_path: z.string(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

/** One line that anyone in the room may see. */
export function summaryOf({ name }: ToolCall): string {
  if (name === "Bash") return "Run a command";
  if (name === "Edit" || name === "NotebookEdit") return "Edit a file";
  if (name === "Write") return "Write a file";
  if (READING_TOOLS.has(name)) return name === "Read" ? "Read a file" : "Search files";
  return `Use ${name.replace(/^mcp__(canon__)?/, "").replaceAll("__", " ")}`.slice(0, 200);
}

/** What a call would do, whole, for the person who decides. */
export async function previewOf(call: ToolCall, directory: string): Promise<Preview> {
  const { name, input } = call;
  const shell = name === "Bash" ? command.safeParse(input).data : undefined;
  if (shell) return { kind: "command", command: shell.command, description: shell.description ?? null };
  const path = pathOf(call, directory);
  if (path && name === "Read") return { kind: "read", path };
  const patch = path && (await patchOf(call, path, isInside(directory, path) ? relative(directory, path) : path));
  return patch || { kind: "input", json: JSON.stringify(path ? { ...input, resolved_path: path } : input, null, 2) };
}

async function patchOf(call: ToolCall, path: string, shownAs: string): Promise<Preview | undefined> {
  if (call.name !== "Write" && call.name !== "Edit") return undefined;
  const found = await stat(path).catch(() => undefined);
  if (found && (!found.isFile() || found.size > MAX_DIFFED_BYTES)) return undefined;
  const before = found ? await readFile(path, "utf8") : "";
  const versions = versionsOf(call, before);
  const options = { context: 3, timeout: MAX_DIFF_MS, headerOptions: FILE_HEADERS_ONLY };
  const patch =
    versions && createTwoFilesPatch(found ? shownAs : "/dev/null", shownAs, ...versions, undefined, undefined, options);
  return patch ? { kind: "diff", path: shownAs, patch } : undefined;
}

function versionsOf({ name, input }: ToolCall, onDisk: string): [string, string] | undefined {
  if (name === "Write") {
    const content = write.safeParse(input).data?.content;
    return content === undefined ? undefined : [onDisk, content];
  }
  const change = edit.safeParse(input).data;
  // The runtime matches an edit against the text with its line ends made plain.
  const before = onDisk.replaceAll("\r\n", "\n");
  if (!change || !before.includes(change.old_string)) return undefined;
  return [before, before[change.replace_all ? "replaceAll" : "replace"](change.old_string, () => change.new_string)];
}
