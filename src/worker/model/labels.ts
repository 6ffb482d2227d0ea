import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CallKind, ToolCall } from "../../runtime/tool-call.ts";
import { pathsInWorktree } from "../containment/gate.ts";

const FIXED: Partial<Record<CallKind, string>> = {
  command: "Ran a command",
  question: "Asked a question",
  result: "Gave its result",
};

const WHILE_RUNNING: Partial<Record<CallKind, string>> = {
  read: "Reading a file",
  search: "Searching",
  edit: "Editing a file",
  command: "Running a command",
  question: "Asking a question",
};

export function labelWhileRunning({ kind }: ToolCall): string {
  return WHILE_RUNNING[kind] ?? "Using a tool";
}

/** A finished call, as the hub may hear of it. Of all that the model wrote, only the name of a real file gets in. */
export function labelFor(call: ToolCall, failed: boolean, worktree: string): string {
  const { kind, edit } = call;
  if (kind !== "read" && kind !== "edit") return `${phraseFor(call)}${failed ? ", which failed" : ""}`;
  if (failed) return `Could not ${kind} a file`;
  const [path] = pathsInWorktree(call, worktree) ?? [];
  const did = kind === "read" ? "Read" : edit && "content" in edit ? "Wrote" : "Edited";
  return `${did} ${path && existsSync(join(worktree, path)) ? path : "a file"}`;
}

function phraseFor({ kind, search, mcp }: ToolCall): string {
  if (kind === "search") return search?.text === undefined ? "Listed files" : "Searched the code";
  if (kind === "verb") return mcp?.tool === "seal_fetch" ? "Read from the team's memory" : "Searched the team's memory";
  return FIXED[kind] ?? "Used a tool";
}
