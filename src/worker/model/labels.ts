import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ToolCall } from "../../runtime/types.ts";
import { pathInWorktree } from "../containment/gate.ts";

const ON_A_FILE = new Map([
  ["Read", "Read"],
  ["Edit", "Edited"],
  ["NotebookEdit", "Edited"],
  ["Write", "Wrote"],
]);

const FIXED = new Map([
  ["Bash", "Ran a command"],
  ["Grep", "Searched the code"],
  ["Glob", "Listed files"],
  ["AskUserQuestion", "Asked a question"],
  ["StructuredOutput", "Gave its result"],
  ["mcp__seal__seal_resolve", "Searched the team's memory"],
  ["mcp__seal__seal_fetch", "Read from the team's memory"],
]);

/** A finished call, as the hub may hear of it. Of all that the model wrote, only the name of a real file gets in. */
export function labelFor(call: ToolCall, failed: boolean, worktree: string): string {
  const verb = ON_A_FILE.get(call.name);
  if (verb && failed) return `Could not ${call.name === "Read" ? "read" : "edit"} a file`;
  if (verb) {
    const path = pathInWorktree(call, worktree);
    return `${verb} ${path && existsSync(join(worktree, path)) ? path : "a file"}`;
  }
  return `${FIXED.get(call.name) ?? "Used a tool"}${failed ? ", which failed" : ""}`;
}
