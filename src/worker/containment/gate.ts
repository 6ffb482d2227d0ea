import { relative, sep } from "node:path";
import { isInside, resolvedPath } from "../../local/paths.ts";
import type { Screening, ToolCall } from "../../runtime/types.ts";
import type { RepoConfig } from "../config.ts";

export interface GatePolicy extends Pick<RepoConfig, "allowCommands" | "ask" | "trustRepository"> {
  /** Resolved. */
  worktree: string;
  sandboxed: boolean;
  readOnly: boolean;
  /** The full names of the tools that the worker itself serves. */
  ownTools: string[];
}

export const READING_TOOLS = ["Read", "Grep", "Glob"];
export const EDITING_TOOLS = ["Edit", "Write", "NotebookEdit"];

const PATH_FIELDS: Record<string, string> = { Grep: "path", Glob: "path", NotebookEdit: "notebook_path" };

/** No quoting, expansion, redirection or second command. */
const PLAIN_WORDS = /^[\w@%+=:,./ -]*$/;

const allow: Screening = { kind: "allow" };
const deny = (reason: string): Screening => ({ kind: "deny", reason });

/** Whether this call of the model's may run. Anything not recognised is refused. */
export function gate({ name, input }: ToolCall, policy: GatePolicy): Screening {
  if (name === "StructuredOutput" || policy.ownTools.includes(name)) return allow;
  if (READING_TOOLS.includes(name)) return gateReading({ name, input }, policy);
  if (policy.readOnly) return deny("This run only reads the code.");
  if (EDITING_TOOLS.includes(name)) return gateEditing({ name, input }, policy);
  if (name === "Bash") return gateCommand(input, policy);
  if (name === "AskUserQuestion") return askOr(policy, "Nobody can be asked. Decide, and say what you assumed.");
  if (name.startsWith("mcp__") && policy.trustRepository) return allow;
  return deny("A worker does not offer this tool.");
}

/** Where a file tool's path leads, from the worktree's root, if it stays inside. */
export function pathInWorktree({ name, input }: ToolCall, worktree: string): string | undefined {
  const given = input[PATH_FIELDS[name] ?? "file_path"] ?? ".";
  // The runtime tidies a path before it uses it, and the gate must judge the same one.
  if (typeof given !== "string" || given !== given.trim()) return undefined;
  const path = resolvedPath(given, worktree);
  return isInside(worktree, path) ? relative(worktree, path) : undefined;
}

/** `npm test` allows that command, alone or followed by plain words. */
export function isAllowedCommand(command: string, allowed: string[]): boolean {
  return allowed.some(
    (each) => command === each || (command.startsWith(`${each} `) && PLAIN_WORDS.test(command.slice(each.length))),
  );
}

function gateReading(call: ToolCall, { worktree }: GatePolicy): Screening {
  const pattern = String((call.name === "Glob" ? call.input.pattern : call.input.glob) ?? "");
  const patternLeaves = /(^|[/{,])\.\.([/},]|$)|(^|[{,])[/~]/.test(pattern.replace(`${worktree}/`, "./"));
  if (pathInWorktree(call, worktree) !== undefined && !patternLeaves) return allow;
  return deny(`Only files in ${worktree} can be read.`);
}

function gateEditing(call: ToolCall, { worktree, trustRepository }: GatePolicy): Screening {
  const parts = pathInWorktree(call, worktree)?.toLowerCase().split(sep);
  if (!parts) return deny(`Only files in ${worktree} can be edited.`);
  if (parts.includes(".git")) return deny("Git's own files cannot be edited.");
  if (trustRepository && parts.some((part) => part === ".claude" || part === ".mcp.json"))
    return deny("These settings name commands that run outside the sandbox, so they cannot be edited.");
  return allow;
}

function gateCommand(input: ToolCall["input"], policy: GatePolicy): Screening {
  if (policy.sandboxed)
    return input.dangerouslyDisableSandbox ? askOr(policy, "Commands run only inside the sandbox.") : allow;
  if (isAllowedCommand(String(input.command).trim(), policy.allowCommands)) return allow;
  return askOr(policy, `With no sandbox, only these commands run: ${policy.allowCommands.join("; ") || "none"}.`);
}

function askOr({ ask }: GatePolicy, reason: string): Screening {
  return ask ? { kind: "ask" } : deny(reason);
}
