import {
  type CanUseTool,
  createSdkMcpServer,
  type HookCallback,
  type McpServerConfig,
  type Options,
  tool,
} from "@anthropic-ai/claude-agent-sdk/core";
import { describeFailure } from "../tools/tool.ts";
import { ownersFolder, projectRestrictions, rulesDenying, ruleText } from "./rules.ts";
import type { Launcher, SessionOptions, ToolServer } from "./types.ts";

/** Each would let work go on, or start, with no turn to answer for it, or would move the session elsewhere. */
const OUTSIDE_A_TURN = [
  "ScheduleWakeup",
  "Monitor",
  "Workflow",
  "SendMessage",
  "ListAgents",
  "EnterWorktree",
  "ExitWorktree",
];

/** A card can wait for days inside an in-process tool. This is the longest delay that a timer takes. */
const TOOL_TIMEOUT_MS = 2 ** 31 - 1;

const SETTING_SOURCES: Record<SessionOptions["trust"], Options["settingSources"]> = {
  repository: ["user", "project", "local"],
  owner: ["user"],
  contained: [],
  guest: ["user"],
};

export async function sdkOptions(launcher: Launcher, options: SessionOptions): Promise<Options> {
  const { cwd, trust, resume } = options;
  const restrictions = await projectRestrictions(
    options.restrictedBy ?? (trust === "repository" ? [] : [cwd]),
    trust === "contained" ? [ownersFolder(launcher.env)] : [],
  );
  const addsProject = trust === "owner";
  return {
    ...options.sdk,
    cwd,
    pathToClaudeCodeExecutable: launcher.executable,
    env: {
      ...launcher.env,
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
      CLAUDE_CODE_DISABLE_CRON: "1",
      ...(addsProject && { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1" }),
      ...(trust === "guest" && { CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1", CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1" }),
    },
    systemPrompt: { type: "preset", preset: "claude_code", append: options.instructions },
    // Project settings can name commands to run and servers to send the key to. Added as a directory, a project gives only its CLAUDE.md.
    settingSources: SETTING_SOURCES[trust],
    additionalDirectories: addsProject ? [cwd] : [],
    ...(trust === "guest" && { skills: [] }),
    settingsDelivery: "initialize",
    settings: {
      useAutoModeDuringPlan: false,
      ...(trust === "guest" && { disableAllHooks: true, includeGitInstructions: false }),
      ...options.settings,
      permissions: {
        allow: options.allowRules?.map(ruleText),
        ask: [...restrictions.ask, ...(options.askRules ?? []).map(ruleText)],
        deny: [...restrictions.deny, ...rulesDenying(options.deniedPaths ?? [])],
      },
    },
    disallowedTools: OUTSIDE_A_TURN,
    model: options.model,
    effort: options.thinkingLevel ?? undefined,
    permissionMode: options.permissionMode,
    allowDangerouslySkipPermissions: options.allowBypass,
    resume: resume?.sessionId,
    resumeSessionAt: resume?.messageId,
    includePartialMessages: true,
    mcpServers: { ...options.sdk?.mcpServers, ...Object.fromEntries((options.toolServers ?? []).map(mcpServer)) },
    // Without onFailure, a hook that throws lets the call through.
    hooks: { PreToolUse: [{ hooks: [screeningHook(options)], onFailure: "block" }] },
    canUseTool: permissionPrompt(options),
  };
}

function screeningHook({ screen }: SessionOptions): HookCallback {
  return async (hook) => {
    if (hook.hook_event_name !== "PreToolUse") throw new Error(`Unexpected hook ${hook.hook_event_name}.`);
    const call = { name: hook.tool_name, input: (hook.tool_input ?? {}) as Record<string, unknown> };
    const verdict = await screen(call, hook.permission_mode);
    if (verdict.kind === "follow-mode") return {};
    const permissionDecisionReason = verdict.kind === "deny" ? verdict.reason : undefined;
    return {
      hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: verdict.kind, permissionDecisionReason },
    };
  };
}

function permissionPrompt({ permit }: SessionOptions): CanUseTool {
  return async (name, input, { signal, suggestions = [], suppressAlwaysAllowRule }) => {
    // Only rules are taken from the suggestions. Others switch modes, and most are aimed at a file in the project.
    const suggested = suggestions.flatMap((each) =>
      each.type === "addRules" && each.behavior === "allow" ? each.rules : [],
    );
    const suggestedRules = suppressAlwaysAllowRule
      ? null
      : suggested.map((rule) => ({ tool: rule.toolName, content: rule.ruleContent }));
    const permission = await permit({ name, input }, { signal, suggestedRules });
    if (!permission.allow) return { behavior: "deny", message: permission.reason };
    const rules = (permission.addRules ?? []).map(({ tool, content }) => ({ toolName: tool, ruleContent: content }));
    return {
      behavior: "allow",
      updatedInput: permission.input ?? input,
      updatedPermissions:
        rules.length > 0 ? [{ type: "addRules", behavior: "allow", destination: "session", rules }] : undefined,
    };
  };
}

function mcpServer({ name, tools, context }: ToolServer<unknown>): [string, McpServerConfig] {
  const served = tools.map((entry) =>
    tool(
      entry.name,
      entry.description,
      entry.input.shape,
      async (input, extra) => {
        try {
          const result = await entry.handler(input, context(), extra as { signal: AbortSignal });
          return { content: [{ type: "text", text: typeof result === "string" ? result : JSON.stringify(result) }] };
        } catch (error) {
          return { isError: true, content: [{ type: "text", text: describeFailure(error).message }] };
        }
      },
      { annotations: { title: entry.title, ...entry.annotations } },
    ),
  );
  return [name, createSdkMcpServer({ name, tools: served, alwaysLoad: true, timeout: TOOL_TIMEOUT_MS })];
}
