import type { SDKMessage } from "@anthropic-ai/claude-agent-sdk/core";
import type { Job } from "../../protocol/jobs.ts";
import { readCall } from "./calls.ts";

const KEPT_ENDED = 20;
const KEPT_CHARACTERS = 8_192;
const ENDED = { completed: "done", failed: "failed", stopped: "stopped" } as const;

/** A session's background shells and subagents, read from its messages. It does no I/O. */
export class JobList {
  readonly #jobs = new Map<string, Job & { said: string }>();

  /** Set when one ends in a way that the model will hear of, until its next reply begins. */
  #reportDue = false;

  get all(): Job[] {
    return [...this.#jobs.values()].map(({ said: _, ...job }) => job);
  }

  get busy(): boolean {
    return this.#reportDue || this.all.some(({ state }) => state === "running");
  }

  has(id: string | undefined): boolean {
    return id !== undefined && this.#jobs.has(id);
  }

  /** The end of what a subagent has said and done, or of how a shell ended. */
  saidBy(id: string): string {
    return this.#jobs.get(id)?.said ?? "";
  }

  /** Says whether a job started or ended. */
  read(message: SDKMessage): boolean {
    if (message.type === "stream_event" && message.event.type === "message_start") this.#reportDue = false;
    if (message.type === "assistant" && "agent_id" in message) {
      for (const block of message.message.content) {
        const call = block.type === "tool_use" && readCall(block.name, block.input as Record<string, unknown>);
        if (call) this.#append(String(message.agent_id), `› ${call.title} ${call.subject}`);
        if (block.type === "text") this.#append(String(message.agent_id), block.text);
      }
    }
    if (message.type !== "system") return false;
    if (message.subtype === "background_tasks_changed") {
      const started = message.tasks.filter(({ task_id, ambient }) => !ambient && !this.has(task_id));
      for (const { task_id: id, task_type, description: label } of started) {
        const kind = task_type === "local_agent" ? "subagent" : "command";
        this.#jobs.set(id, { id, kind, label, state: "running", said: "" });
      }
      return started.length > 0;
    }
    const job = message.subtype === "task_notification" && this.#jobs.get(message.task_id);
    if (!job) return false;
    job.state = ENDED[message.status];
    this.#reportDue ||= job.kind === "subagent" || job.state !== "stopped";
    if (job.kind === "command") this.#append(job.id, message.summary);
    const ended = this.all.filter(({ state }) => state !== "running");
    for (const { id } of ended.slice(0, -KEPT_ENDED)) this.#jobs.delete(id);
    return true;
  }

  /** They end with their session. Says whether any was running. */
  endAll(): boolean {
    const running = [...this.#jobs.values()].filter(({ state }) => state === "running");
    for (const job of running) job.state = "stopped";
    return running.length > 0;
  }

  #append(id: string, line: string): void {
    const job = this.#jobs.get(id);
    if (job) job.said = `${job.said}${line}\n`.slice(-KEPT_CHARACTERS);
  }
}
