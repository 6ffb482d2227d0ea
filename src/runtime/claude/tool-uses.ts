import type { z } from "zod";
import type { question } from "../../protocol/cards.ts";

export interface ToolUse {
  kind: "tool";
  name: string;
  input: Record<string, unknown>;
}

const use = (name: string, input: ToolUse["input"]): ToolUse => ({ kind: "tool", name, input });

/** How a model asks Claude Code for each thing. The demo's scripted model speaks these. */
export const uses = {
  read: (file_path: string) => use("Read", { file_path }),
  listFiles: (pattern: string) => use("Glob", { pattern }),
  write: (file_path: string, content: string) => use("Write", { file_path, content }),
  edit: (file_path: string, old_string: string, new_string: string) =>
    use("Edit", { file_path, old_string, new_string }),
  command: (command: string, description: string) => use("Bash", { command, description }),
  search: (pattern: string) => use("Grep", { pattern, output_mode: "content" }),
  job: (command: string, description: string) => use("Bash", { command, description, run_in_background: true }),
  subagent: (description: string, prompt: string) =>
    use("Agent", { description, prompt, subagent_type: "general-purpose", run_in_background: false }),
  addTask: (subject: string) => use("TaskCreate", { subject, description: subject }),
  /** Tasks are numbered from 1 in each session. */
  moveTask: (number: number, status: "in_progress" | "completed") => use("TaskUpdate", { taskId: `${number}`, status }),
  backgroundSubagent: (prompt: string, description: string) =>
    use("Agent", { prompt, description, run_in_background: true }),
  ask: (asked: z.input<typeof question>) => use("AskUserQuestion", { questions: [{ multiSelect: false, ...asked }] }),
  result: (result: ToolUse["input"]) => use("StructuredOutput", result),
  mcp: (server: string, tool: string, input: ToolUse["input"] = {}) => use(`mcp__${server}__${tool}`, input),
};
