import type { SDKMessage } from "@anthropic-ai/claude-agent-sdk/core";
import type { ToolServer, TurnEvent } from "../runtime.ts";
import type { ToolCall } from "../tool-call.ts";
import { readCall } from "./calls.ts";
import { readResult } from "./results.ts";
import { TaskList } from "./task-list.ts";

type Message<Type> = Extract<SDKMessage, { type: Type }>;
type Listener = (event: TurnEvent) => void;

interface StartedCall {
  call: ToolCall;
  parentId: string | undefined;
}

/** A subagent that works on after its call has returned. The turn that started it hears of it, also once that is over. */
interface InBackground {
  tell: Listener;
  lastWords: string;
  /** Each is told of only when it has ended, so that none is left running in a record if the session dies. */
  calls: Map<string, StartedCall>;
}

/** Turns a session's messages into events about calls, thinking, tasks and compaction. It does no I/O. */
export class StepReader {
  readonly #toolServers: readonly ToolServer[] | undefined;
  readonly #tasks = new TaskList();
  readonly #running = new Map<string, StartedCall>();
  readonly #inBackground = new Map<string, InBackground>();

  constructor(toolServers: readonly ToolServer[] | undefined) {
    this.#toolServers = toolServers;
  }

  runsCommand(id: string): boolean {
    return this.#running.get(id)?.call.kind === "command";
  }

  endTurn(): void {
    this.#running.clear();
    this.#tasks.dropIfFinished();
  }

  /** `tell` is the running turn's listener, if there is one. */
  read(message: SDKMessage, tell: Listener | undefined): void {
    const parentId = ("parent_tool_use_id" in message && message.parent_tool_use_id) || undefined;
    const job = this.#inBackground.get(parentId ?? "");
    if (job) this.#readJob(message, job, parentId);
    else if (message.type === "system") this.#readSystem(message, tell);
    else if (tell && (!parentId || this.#running.has(parentId))) this.#readTurn(message, tell, parentId);
  }

  #readTurn(message: SDKMessage, tell: Listener, parentId: string | undefined): void {
    if (message.type === "stream_event" && !parentId) readThinking(message).forEach(tell);
    for (const id of this.#noteCalls(message, this.#running, parentId))
      tell({ kind: "tool-started", id, ...(this.#running.get(id) as StartedCall) });
    for (const { ended, call, structured } of takeResults(message, this.#running)) {
      tell(ended);
      const tasks = ended.failed ? undefined : this.#tasks.read(call, structured);
      if (tasks) tell({ kind: "tasks", tasks });
    }
  }

  #readJob(message: SDKMessage, job: InBackground, parentId: string | undefined): void {
    for (const block of message.type === "assistant" ? message.message.content : [])
      if (block.type === "text") job.lastWords = block.text;
    this.#noteCalls(message, job.calls, parentId);
    for (const { ended, call } of takeResults(message, job.calls)) {
      job.tell({ kind: "tool-started", id: ended.id, call, parentId });
      job.tell(ended);
    }
  }

  #readSystem(message: Message<"system">, tell: Listener | undefined): void {
    const id = ("tool_use_id" in message && message.tool_use_id) || "";
    if (message.subtype === "compact_boundary") tell?.({ kind: "compacted" });
    const isSubagent = this.#running.get(id)?.call.kind === "subagent";
    if (message.subtype === "task_started" && message.is_backgrounded && isSubagent && tell)
      this.#inBackground.set(id, { tell, lastWords: "", calls: new Map() });
    const job = this.#inBackground.get(id);
    if (message.subtype !== "task_notification" || !job) return;
    this.#inBackground.delete(id);
    const result = message.status === "stopped" ? { amount: "stopped" } : { report: job.lastWords };
    job.tell({ kind: "tool-ended", id, failed: message.status === "failed", result });
  }

  /** Gives the ids of the calls that it added. */
  #noteCalls(message: SDKMessage, calls: Map<string, StartedCall>, parentId: string | undefined): string[] {
    return (message.type === "assistant" ? message.message.content : []).flatMap((block) => {
      if (block.type !== "tool_use") return [];
      const call = readCall(block.name, block.input as ToolCall["input"], this.#toolServers);
      calls.set(block.id, { call, parentId });
      return block.id;
    });
  }
}

function takeResults(
  message: SDKMessage,
  calls: Map<string, StartedCall>,
): { ended: Extract<TurnEvent, { kind: "tool-ended" }>; call: ToolCall; structured: unknown }[] {
  if (message.type !== "user" || typeof message.message.content === "string") return [];
  const structured = message.tool_use_result;
  return message.message.content.flatMap((block) => {
    const call = block.type === "tool_result" && calls.get(block.tool_use_id)?.call;
    if (!call) return [];
    const [id, failed] = [block.tool_use_id, block.is_error === true];
    calls.delete(id);
    const result = readResult(call, failed, block.content, structured);
    return { ended: { kind: "tool-ended", id, failed, result } as const, call, structured };
  });
}

function readThinking({ event }: Message<"stream_event">): TurnEvent[] {
  if (event.type === "content_block_start" && event.content_block.type === "thinking")
    return [{ kind: "thinking", text: "" }];
  if (event.type !== "content_block_delta" || event.delta.type !== "thinking_delta") return [];
  return [{ kind: "thinking", text: event.delta.thinking }];
}
