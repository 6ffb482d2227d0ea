import type { Options } from "@anthropic-ai/claude-agent-sdk/core";
import type { PermissionMode, ThinkingLevel } from "../protocol/agents.ts";
import type { Tool } from "../tools/tool.ts";

/** Which Claude Code to run, and in what environment. */
export interface Launcher {
  /** Absent for the bundled one. */
  executable?: string;
  env: Record<string, string>;
}

/** The end of a finished turn. Resuming there drops whatever came after. */
export interface Checkpoint {
  sessionId: string;
  messageId: string;
}

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
}

/** One of Claude Code's permission rules: `Bash(npm test)`. */
export interface Rule {
  tool: string;
  content?: string;
}

/** `follow-mode` leaves it to the permission mode and rules; `ask` goes to `permit` whatever those say. */
export type Screening = { kind: "follow-mode" | "allow" | "ask" } | { kind: "deny"; reason: string };

export type Permission =
  { allow: true; input?: Record<string, unknown>; addRules?: Rule[] } | { allow: false; reason: string };

export interface Prompting {
  /** Aborts when the turn is stopped. */
  signal: AbortSignal;
  /** What the runtime would add to stop asking about calls like this. Null if nothing may be added. */
  suggestedRules: Rule[] | null;
}

export interface Tuning {
  model?: string;
  thinkingLevel?: ThinkingLevel | null;
  permissionMode: PermissionMode;
}

/** Tools served from this process, as `mcp__NAME__TOOL`. */
export interface ToolServer<Context = never> {
  name: string;
  tools: readonly Tool<Context>[];
  context(): Context;
}

export interface SessionOptions extends Tuning {
  cwd: string;
  /** Added to Claude Code's own system prompt. */
  instructions?: string;
  /** Without a message, at the session's very end, where a request that was cut short is sent again. */
  resume?: Checkpoint | { sessionId: string; messageId?: undefined };
  /**
   * - `repository`: everything that Claude Code loads in a terminal, the repository's hooks and MCP servers included.
   * - `owner`: the owner's own settings, hooks, skills and servers, and the project's CLAUDE.md and deny rules.
   * - `contained`: only deny rules. No settings file is loaded, since one can widen a sandbox.
   * - `guest`: nothing that would tell the model about the machine's files, and no hooks.
   */
  trust: "repository" | "owner" | "contained" | "guest";
  /** Lets `permissionMode` be `bypassPermissions`. */
  allowBypass?: boolean;
  allowRules?: Rule[];
  askRules?: Rule[];
  /** The directories whose deny and ask rules apply. By default, `cwd`. */
  restrictedBy?: string[];
  /** Files and folders that the runtime's own rules keep its tools out of. */
  deniedPaths?: string[];
  toolServers?: ToolServer<unknown>[];
  /** How long to wait, in all, on an API that keeps failing. */
  retryBudgetMs?: number;
  /** Sees every call, a subagent's too, before it runs. If it throws, the call is blocked. */
  screen(call: ToolCall, permissionMode: string | undefined): Screening | Promise<Screening>;
  /** Stands in for the terminal's permission prompt. If it throws, the call is denied. */
  permit(call: ToolCall, prompting: Prompting): Promise<Permission>;
  /** Passed to the SDK as they are. */
  sdk?: Pick<
    Options,
    | "sandbox"
    | "outputFormat"
    | "maxTurns"
    | "maxBudgetUsd"
    | "tools"
    | "mcpServers"
    | "strictMcpConfig"
    | "persistSession"
  >;
  /** Claude Code settings, on top of those that `trust` implies. */
  settings?: Record<string, unknown>;
}

export type PromptPart = { kind: "text"; text: string } | { kind: "image"; mediaType: string; base64: string };

/** Parts reach the model as they are, with no `@path` expanded and no `/command` run. */
export type Prompt = { parts: PromptPart[] } | { slashCommand: string };

export type TurnEvent =
  | { kind: "text-started" }
  | { kind: "text"; text: string }
  /** The stream broke and starts again, so the text since `text-started` is void. */
  | { kind: "text-dropped" }
  | { kind: "tool-started"; id: string; call: ToolCall }
  | { kind: "tool-ended"; id: string; failed: boolean };

export type FailureCause =
  | "no-credentials"
  | "rejected-credentials"
  | "billing"
  | "rate-limit"
  | "overloaded"
  | "unreachable"
  | "prompt-too-long"
  | "unknown-model"
  | "crashed"
  | "other";

export type Ending =
  | { kind: "answered"; text: string; structured?: unknown }
  | { kind: "stopped" }
  | { kind: "failed"; cause: FailureCause; detail: string };

export type Outcome = Ending & {
  /** Where the session stands now. Absent if it has no history, as after `/clear`. */
  checkpoint: Checkpoint | undefined;
  /** Whether the model replied at all. If not, the runtime would send this prompt again with the next one. */
  modelReplied: boolean;
  /** The runtime's estimate for this turn, in US dollars. A runtime that crashed gives none, which counts as 0. */
  costUsd: number;
  /** Its running total, which a resumed session carries on from and `/clear` resets. */
  sessionCostUsd: number;
};
