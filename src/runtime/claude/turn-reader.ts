import { randomUUID, type UUID } from "node:crypto";
import type { SDKAPIRetryMessage, SDKMessage, SDKResultMessage } from "@anthropic-ai/claude-agent-sdk/core";
import type { Checkpoint, Ending, Outcome, SessionOptions, TurnEvent } from "../runtime.ts";
import { readCall } from "./calls.ts";
import { failureCause } from "./failures.ts";

/** The model name on text that the runtime wrote itself: an error, or a command's output. */
const SYNTHETIC = "<synthetic>";
const PATIENCE_MS = 10_000;

/** Turns one turn's SDK messages into our events and its outcome. It does no I/O. */
export class TurnReader {
  readonly promptId: UUID = randomUUID();
  readonly #onEvent: (event: TurnEvent) => void;
  readonly #options: SessionOptions;
  #checkpoint: Checkpoint | undefined;
  #spentBeforeUsd: number;
  #modelReplied = false;
  #textOpen = false;
  #apiError: string | undefined;
  #retriedForMs = 0;
  /** Set when the turn is cut short, to the ending that it then has. */
  cutShort: Ending | undefined;

  constructor(
    from: { checkpoint: Checkpoint | undefined; spentUsd: number },
    options: SessionOptions,
    onEvent: (event: TurnEvent) => void,
  ) {
    this.#checkpoint = from.checkpoint;
    this.#spentBeforeUsd = from.spentUsd;
    this.#options = options;
    this.#onEvent = onEvent;
  }

  /** Returns the outcome once the turn is over. */
  read(message: SDKMessage): Outcome | undefined {
    if ("parent_tool_use_id" in message && message.parent_tool_use_id !== null) return undefined;
    if (message.type === "stream_event") this.#readStream(message);
    else if (message.type === "assistant") this.#readAssistant(message);
    else if (message.type === "user") this.#readUser(message);
    else if (message.type === "conversation_reset") this.#reset();
    else if (message.type === "system" && message.subtype === "api_retry") this.#readRetry(message);
    else if (message.type === "result" && this.#isOurs(message))
      return this.outcome(this.#ending(message), message.total_cost_usd);
    return undefined;
  }

  outcome(ending: Ending, reportedTotalUsd = 0): Outcome {
    const costUsd = this.costAt(reportedTotalUsd);
    return { ...ending, checkpoint: this.#checkpoint, modelReplied: this.#modelReplied, costUsd };
  }

  /** The runtime keeps a running total, which a resumed session carries on from and `/clear` resets. */
  get spentBeforeUsd(): number {
    return this.#spentBeforeUsd;
  }

  costAt(totalUsd: number): number {
    return Math.max(0, totalUsd - this.#spentBeforeUsd);
  }

  #reset(): void {
    this.#checkpoint = undefined;
    this.#spentBeforeUsd = 0;
  }

  #readStream({ event }: Extract<SDKMessage, { type: "stream_event" }>): void {
    if (event.type === "message_start") this.#dropOpenText();
    if (event.type === "content_block_stop") this.#textOpen = false;
    if (event.type === "content_block_start" && event.content_block.type === "text") {
      this.#textOpen = true;
      this.#onEvent({ kind: "text-started" });
    }
    if (event.type === "content_block_delta" && event.delta.type === "text_delta") {
      this.#onEvent({ kind: "text", text: event.delta.text });
    }
  }

  #readAssistant({ message, error, uuid, session_id }: Extract<SDKMessage, { type: "assistant" }>): void {
    this.#apiError = error;
    if (message.model === SYNTHETIC) return;
    this.#modelReplied = true;
    this.#retriedForMs = 0;
    this.#checkpoint = { sessionId: session_id, messageId: uuid };
    for (const block of message.content) {
      if (block.type !== "tool_use") continue;
      const call = readCall(block.name, block.input as Record<string, unknown>, this.#options.toolServers);
      this.#onEvent({ kind: "tool-started", id: block.id, call });
    }
  }

  #readUser({ message, uuid, session_id }: Extract<SDKMessage, { type: "user" }>): void {
    if (uuid && session_id) this.#checkpoint = { sessionId: session_id, messageId: uuid };
    for (const block of typeof message.content === "string" ? [] : message.content) {
      if (block.type === "tool_result")
        this.#onEvent({ kind: "tool-ended", id: block.tool_use_id, failed: block.is_error === true });
    }
  }

  /** Left alone, the runtime would retry for minutes in silence, even with a key that was refused. */
  #readRetry({ error, error_status: status, attempt, retry_delay_ms }: SDKAPIRetryMessage): void {
    this.#dropOpenText();
    this.#retriedForMs += retry_delay_ms;
    const cause = failureCause({ error, status });
    // One retry is allowed, in which the runtime may refresh its login.
    const hopeless = cause === "rejected-credentials" && attempt > 1;
    if (!hopeless && this.#retriedForMs <= (this.#options.patienceMs ?? PATIENCE_MS)) return;
    this.cutShort ??= {
      kind: "failed",
      cause,
      detail: status ? `The API answered ${status}.` : "The API did not answer.",
    };
  }

  #dropOpenText(): void {
    if (this.#textOpen) this.#onEvent({ kind: "text-dropped" });
    this.#textOpen = false;
  }

  /** The runtime can start turns of its own, whose results answer no prompt of ours. */
  #isOurs({ user_message_uuids: prompts, origin }: SDKResultMessage): boolean {
    return prompts?.length ? prompts.includes(this.promptId) : origin === undefined;
  }

  #ending(result: SDKResultMessage): Ending {
    if (result.subtype === "success" && !result.is_error) {
      return { kind: "answered", text: result.result, structured: result.structured_output };
    }
    if (this.cutShort) return this.cutShort;
    const [detail, status] =
      result.subtype === "success"
        ? [result.result, result.api_error_status]
        : [result.errors.join("\n") || result.subtype];
    const cause = failureCause({ error: this.#apiError, status, terminalReason: result.terminal_reason, text: detail });
    return { kind: "failed", cause, detail };
  }
}
