import type { SDKMessage } from "@anthropic-ai/claude-agent-sdk/core";
import type { ToolServer, TurnEvent } from "../runtime.ts";
import type { ToolCall } from "../tool-call.ts";
import { readCall } from "./calls.ts";
import { readResult } from "./results.ts";
import { TaskList } from "./task-list.ts";

type Message<Type> = Extract<SDKMessage, { type: Type }>;

/** Turns a session's messages into events about calls, thinking, tasks and compaction. It does no I/O. */
export class StepReader {
  readonly #toolServers: readonly ToolServer[] | undefined;
  readonly #tasks = new TaskList();
  readonly #running = new Map<string, ToolCall>();

  constructor(toolServers: readonly ToolServer[] | undefined) {
    this.#toolServers = toolServers;
  }

  runsCommand(id: string): boolean {
    return this.#running.get(id)?.kind === "command";
  }

  endTurn(): void {
    this.#running.clear();
    this.#tasks.dropIfFinished();
  }

  read(message: SDKMessage): TurnEvent[] {
    const parentId = ("parent_tool_use_id" in message && message.parent_tool_use_id) || undefined;
    // A subagent whose call has returned is a job, and no part of the turn.
    if (parentId && !this.#running.has(parentId)) return [];
    if (message.type === "assistant") return this.#readCalls(message, parentId);
    if (message.type === "user") return this.#readResults(message);
    if (message.type === "stream_event" && !parentId) return readThinking(message);
    return message.type === "system" && message.subtype === "compact_boundary" ? [{ kind: "compacted" }] : [];
  }

  #readCalls({ message }: Message<"assistant">, parentId: string | undefined): TurnEvent[] {
    return message.content.flatMap((block): TurnEvent[] => {
      if (block.type !== "tool_use") return [];
      const call = readCall(block.name, block.input as ToolCall["input"], this.#toolServers);
      this.#running.set(block.id, call);
      return [{ kind: "tool-started", id: block.id, call, parentId }];
    });
  }

  #readResults({ message: { content }, tool_use_result: structured }: Message<"user">): TurnEvent[] {
    return (typeof content === "string" ? [] : content).flatMap((block): TurnEvent[] => {
      const call = block.type === "tool_result" && this.#running.get(block.tool_use_id);
      if (!call) return [];
      const [id, failed] = [block.tool_use_id, block.is_error === true];
      this.#running.delete(id);
      const ended: TurnEvent = {
        kind: "tool-ended",
        id,
        failed,
        result: readResult(call, failed, block.content, structured),
      };
      const tasks = failed ? undefined : this.#tasks.read(call, structured);
      return tasks ? [ended, { kind: "tasks", tasks }] : [ended];
    });
  }
}

function readThinking({ event }: Message<"stream_event">): TurnEvent[] {
  if (event.type === "content_block_start" && event.content_block.type === "thinking")
    return [{ kind: "thinking", text: "" }];
  if (event.type !== "content_block_delta" || event.delta.type !== "thinking_delta") return [];
  return [{ kind: "thinking", text: event.delta.thinking }];
}
