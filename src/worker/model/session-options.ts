import { z } from "zod";
import type { SessionOptions } from "../../runtime/types.ts";
import { CLAUDE_SECRETS, secretPaths, withheldVariables } from "../containment/environment.ts";
import { EDITING_TOOLS, type GatePolicy, gate, READING_TOOLS } from "../containment/gate.ts";
import { memoryTools } from "../task/memory.ts";
import { confinement, type Run } from "../task/run.ts";
import { askAPerson } from "./ask.ts";
import { guidanceIn } from "./guidance.ts";
import { editorInstructions, READER_INSTRUCTIONS } from "./prompts.ts";

/** With a `result` schema the session only reads, and answers in that shape. Without one it edits. */
export async function sessionOptions(
  run: Run,
  worktree: string,
  result: z.ZodType | undefined,
  leftUsd: number,
): Promise<SessionOptions> {
  const { workplace, config, report } = run;
  const { sandboxed } = workplace;
  const readOnly = result !== undefined;
  const trusted = config.trustRepository && !readOnly;
  const memory = memoryTools(run);
  const ownTools = memory.tools.map(({ name }) => `mcp__${memory.name}__${name}`);
  const policy: GatePolicy = { ...config, worktree, sandboxed, readOnly, ownTools };
  const { rules } = confinement(run, worktree);
  const withheld = new Set([...CLAUDE_SECRETS, ...withheldVariables(workplace.runtime.env, config.allowEnv)]);
  const editing = readOnly ? [] : [...EDITING_TOOLS, "Bash", ...(config.ask ? ["AskUserQuestion"] : [])];
  const instructions = readOnly ? READER_INSTRUCTIONS : editorInstructions(worktree, config, sandboxed);
  return {
    cwd: worktree,
    model: config.model,
    permissionMode: "default",
    trust: trusted ? "repository" : "contained",
    instructions: trusted ? instructions : `${instructions}\n\n${await guidanceIn(worktree)}`,
    deniedPaths: secretPaths(workplace.home, workplace.env),
    // The owner's hooks would run in the worktree, outside the sandbox. So would the git that writes those instructions.
    settings: {
      ...(!trusted && workplace.runtime.settings),
      disableAllHooks: !trusted,
      includeGitInstructions: false,
      enableAllProjectMcpServers: trusted,
    },
    toolServers: [memory],
    sdk: {
      maxBudgetUsd: Number.isFinite(leftUsd) ? leftUsd : undefined,
      tools: [...READING_TOOLS, ...editing],
      strictMcpConfig: !trusted,
      persistSession: !readOnly,
      outputFormat: result && {
        type: "json_schema",
        schema: z.toJSONSchema(result, { io: "input", target: "draft-7" }),
      },
      sandbox:
        rules && !readOnly
          ? {
              ...rules,
              enabled: true,
              failIfUnavailable: true,
              allowUnsandboxedCommands: config.ask,
              network: { ...rules.network, strictAllowlist: true },
              credentials: { envVars: [...withheld].map((name) => ({ name, mode: "deny" as const })) },
            }
          : undefined,
    },
    screen(call) {
      const verdict = gate(call, policy);
      report.log(
        `${call.name} ${JSON.stringify(call.input)}${verdict.kind === "deny" ? `\nRefused: ${verdict.reason}` : ""}`,
      );
      return verdict;
    },
    permit: (call) => askAPerson(run, call, worktree),
  };
}
