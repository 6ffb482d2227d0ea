import { resolvedPath } from "../../local/paths.ts";
import type { ToolCall } from "../../runtime/types.ts";

export const READING_TOOLS: ReadonlySet<string> = new Set(["Read", "Glob", "Grep"]);
export const EDITING_TOOLS: ReadonlySet<string> = new Set(["Edit", "Write", "NotebookEdit"]);

/** Where a file tool would really read or write, through every link. Absent for any other tool. */
export function pathOf({ name, input }: ToolCall, directory: string): string | undefined {
  if (!READING_TOOLS.has(name) && !EDITING_TOOLS.has(name)) return undefined;
  const isSearch = name === "Glob" || name === "Grep";
  const pattern = name === "Glob" ? input.pattern : input.glob;
  if (isSearch && typeof pattern === "string" && /(^|[{,])\s*[/~]|\.\./.test(pattern)) return "/";
  const path = isSearch ? input.path : name === "NotebookEdit" ? input.notebook_path : input.file_path;
  return resolvedPath(typeof path === "string" ? path.trim() : ".", directory);
}
