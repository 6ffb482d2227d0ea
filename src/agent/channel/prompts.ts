import { z } from "zod";
import { reachOf } from "../../core/tool-paths.ts";
import type { Preview } from "../../protocol/cards.ts";
import { ownRules, readCall } from "../../runtime/claude/calls.ts";
import { describeRule } from "../../runtime/rules.ts";
import type { ToolCall } from "../../runtime/tool-call.ts";
import { previewOf, showCall } from "../approvals/preview.ts";

/** One of Claude Code's permission prompts, whether the relay or the hook brought it. */
export interface PermissionPrompt {
  tool: string;
  directory: string;
  preview: Preview;
  /** Absent where the preview does not depend on any file. */
  stillHolds?(): Promise<boolean>;
  /** False when Claude Code may have cut or masked some of the call. */
  isWhole: boolean;
  /** Rules are kept apart for each Claude Code session. */
  session: string;
  /** The session rule that would cover it. Absent when the call cannot be told exactly. */
  rule: string | undefined;
}

export const relayedRequest = z.object({
  request_id: z.string().min(1).max(100),
  tool_name: z.string().min(1).max(500),
  description: z.string().default(""),
  input_preview: z.string().default(""),
});

export const hookRequest = z.object({
  session_id: z.string().max(200).default(""),
  cwd: z.string().max(4096).optional(),
  tool_name: z.string().min(1).max(500),
  tool_input: z.record(z.string(), z.unknown()).default({}),
});

/** What Claude Code puts in a preview where it has cut or masked something. */
const ALTERED = /⋯|…|\[REDACTED\]|\(value unserializable\)/;
/** A preview also rewrites invisible characters and lookalikes of quotes, so a rule takes only words that have none. */
const PLAIN_WORDS = /^[\w@%+=:,./-]+( [\w@%+=:,./-]+)*$/;
const MAX_RULE_CHARACTERS = 5_000;

/** The hook is given the call itself. */
export async function promptFromHook(request: z.infer<typeof hookRequest>, cwd: string): Promise<PermissionPrompt> {
  const call = readCall(request.tool_name, request.tool_input);
  const directory = request.cwd ?? cwd;
  const shown = await showCall(call, directory);
  const session = `hook ${request.session_id}`;
  return { tool: call.name, directory, ...shown, isWhole: true, session, rule: ruleFor(call, directory) };
}

/** The relay is given text for display, which may be shortened. It is shown as it came, and never made into a diff. */
export async function promptFromRelay(
  request: z.infer<typeof relayedRequest>,
  directory: string,
): Promise<PermissionPrompt> {
  const { tool_name: tool, description, input_preview: text } = request;
  const input = ALTERED.test(text) ? undefined : objectIn(text);
  const call = input && readCall(tool, input);
  const asText: Preview = {
    kind: "input",
    json: input ? JSON.stringify(input, null, 2) : `${description}\n${text}`.trim(),
  };
  const subject = input?.command ?? input?.file_path ?? input?.notebook_path;
  const isExact = tool.startsWith("mcp__") || (typeof subject === "string" && PLAIN_WORDS.test(subject));
  return {
    tool,
    directory,
    preview: call?.kind === "command" ? await previewOf(call, directory) : asText,
    isWhole: input !== undefined,
    session: "relay",
    rule: call && isExact ? ruleFor(call, directory) : undefined,
  };
}

/** Narrower than a host's, since Claude Code does not match these: one command, one file or one MCP tool. */
function ruleFor(call: ToolCall, directory: string): string | undefined {
  if (call.name.startsWith("mcp__")) return call.name;
  const rule =
    call.kind === "edit"
      ? { tool: "Edit", content: reachOf(call, directory)[0], exact: true }
      : ownRules(call, directory)[0];
  return rule?.content && rule.content.length <= MAX_RULE_CHARACTERS ? describeRule(rule) : undefined;
}

function objectIn(text: string): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
