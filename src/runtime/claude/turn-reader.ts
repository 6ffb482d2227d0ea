import { randomUUID, type UUID } from "node:crypto";
import type { SDKAPIRetryMessage, SDKMessage, SDKResultMessage } from "@anthropic-ai/claude-agent-sdk/core";
import type { Checkpoint, Ending, Outcome, SessionOptions, TurnEvent } from "../runtime.ts";
import { isPassingFailure } from "../runtime.ts";
import { failureCause } from "./failures.ts";

/** The model name on text that the runtime wrote itself: an error, or a command's output. */
const SYNTHETIC = "<synthetic>";
const PATIENCE_MS = 10_000;
const PAUSE_MS = { least: 1_000, most: 60_000 };
const CUT_OFF = "\n\n*(Cut off at the model's output limit.)*";

/** Turns one turn's SDK messages into its text, its waits and its outcome. It does no I/O. */
export class TurnReader {
  /** Absent for a report, which answers no prompt of ours. */
  promptId: UUID | undefined;
  readonly #onEvent: (event: TurnEvent) => void;
  readonly #options: SessionOptions;
  #checkpoint: Checkpoint | undefined;
  #spentBeforeUsd: number;
  #modelReplied = false;
  #textOpen = false;
  /** The last thing that the model said, with any continuation. */
  #answer = "";
  #textWasLast = false;
  #continues = false;
  /** Of the reply that is streaming. One whose connection broke never gets any. */
  #stopReason: string | null | undefined;
  #pausedForMs = 0;
  #apiError: string | undefined;
  #retriedForMs = 0;
  #waiting = false;
  /** What the model said of jobs that had ended, just before it took up our prompt. */
  readonly #reports: string[] = [];
  /** Set when the turn is cut short, to the ending that it then has. */
  cutShort: Ending | undefined;

  constructor(
    from: { checkpoint: Checkpoint | undefined; spentUsd: number; isReport: boolean },
    options: SessionOptions,
    onEvent: (event: TurnEvent) => void,
  ) {
    this.promptId = from.isReport ? undefined : randomUUID();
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
    else if (message.type === "result" && this.#answer) {
      this.#reports.push(this.#answer);
      this.#answer = "";
    }
    return undefined;
  }

  outcome(ending: Ending, reportedTotalUsd = 0): Outcome {
    const costUsd = Math.max(0, reportedTotalUsd - this.#spentBeforeUsd);
    return { ...ending, checkpoint: this.#checkpoint, modelReplied: this.#modelReplied, costUsd };
  }

  /**
   * However patient it is told to be, the runtime gives up on the fourth reply in a row that breaks off. If this turn is
   * to go on from that, says after how long, and from then on reads the answer to a new prompt.
   */
  pauseAfter(ending: Ending): number | undefined {
    if (ending.kind !== "failed" || !isPassingFailure(ending.cause)) return undefined;
    if (this.cutShort || this.#stopReason !== null || this.#pausedForMs >= (this.#options.patienceMs ?? 0))
      return undefined;
    const pauseMs = Math.min(PAUSE_MS.least + this.#pausedForMs, PAUSE_MS.most);
    this.#pausedForMs += pauseMs;
    this.promptId = randomUUID();
    this.#waiting = true;
    this.#onEvent({ kind: "waiting", cause: ending.cause, until: new Date(Date.now() + pauseMs) });
    return pauseMs;
  }

  /** The runtime keeps a running total, which a resumed session carries on from and `/clear` resets. */
  get spentBeforeUsd(): number {
    return this.#spentBeforeUsd;
  }

  #reset(): void {
    this.#checkpoint = undefined;
    this.#spentBeforeUsd = 0;
  }

  #readStream({ event }: Extract<SDKMessage, { type: "stream_event" }>): void {
    if (event.type === "message_start") {
      this.#dropOpenText();
      this.#endWait();
      this.#stopReason = null;
    }
    if (event.type === "message_delta") this.#stopReason = event.delta.stop_reason;
    // The runtime keeps the text of a reply that was cut off, and has the model go on from there.
    if (event.type === "message_stop" && (!this.#stopReason || this.#stopReason === "max_tokens"))
      this.#continues ||= this.#textWasLast;
    if (event.type === "content_block_stop") this.#textOpen = false;
    if (event.type === "content_block_start" && event.content_block.type === "text") {
      this.#textOpen = true;
      if (!this.#continues) this.#onEvent({ kind: "text-started" });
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
    // After a broken stream the runtime may ask for the reply whole, with no events before it.
    this.#endWait();
    this.#checkpoint = { sessionId: session_id, messageId: uuid };
    for (const block of message.content) {
      if (block.type === "text") this.#answer = (this.#continues ? this.#answer : "") + block.text;
      if (block.type === "text" || block.type === "tool_use") this.#continues = false;
      this.#textWasLast = block.type === "text";
    }
  }

  #readUser({ uuid, session_id }: Extract<SDKMessage, { type: "user" }>): void {
    if (uuid && session_id) this.#checkpoint = { sessionId: session_id, messageId: uuid };
  }

  /** Left alone, the runtime would retry for hours in silence, even with a key that was refused. */
  #readRetry({ error, error_status: status, attempt, retry_delay_ms: delayMs, usage_limit }: SDKAPIRetryMessage): void {
    this.#dropOpenText();
    const cause = usage_limit ? "usage-limit" : failureCause({ error, status });
    const { patienceMs = PATIENCE_MS } = this.#options;
    const until = new Date(usage_limit ? usage_limit.resets_at * 1000 : Date.now() + delayMs);
    const patient = this.#retriedForMs < patienceMs && delayMs <= patienceMs;
    this.#retriedForMs += delayMs;
    this.#waiting = true;
    if (patient && isPassingFailure(cause)) this.#onEvent({ kind: "waiting", cause, until });
    // In its one retry of refused credentials, the runtime may refresh its login.
    else if (!patient || attempt > (cause === "other" ? 3 : 1)) {
      const detail = status ? `The API answered ${status}.` : "The API did not answer.";
      const limited = cause === "usage-limit" || (cause === "rate-limit" && delayMs > patienceMs);
      this.cutShort ??= { kind: "failed", cause, detail, resetsAt: limited ? until : undefined };
    }
  }

  #endWait(): void {
    if (this.#waiting) this.#onEvent({ kind: "wait-ended" });
    this.#waiting = false;
  }

  #dropOpenText(): void {
    if (this.#textOpen) this.#onEvent({ kind: "text-dropped" });
    this.#textOpen = false;
  }

  /** The runtime can start turns of its own, whose results answer no prompt of ours. */
  #isOurs({ user_message_uuids: prompts, origin }: SDKResultMessage): boolean {
    if (!this.promptId) return true;
    return prompts?.length ? prompts.includes(this.promptId) : origin === undefined;
  }

  #ending(result: SDKResultMessage): Ending {
    if (result.subtype === "success" && !result.is_error) {
      // The runtime's own result is only the last piece of text, or nothing if a tool call came after it.
      const text = this.#answer.endsWith(result.result) ? this.#answer : result.result;
      return { kind: "answered", text: [...this.#reports, text].join("\n\n"), structured: result.structured_output };
    }
    if (this.#apiError === "max_output_tokens" && this.#textWasLast)
      return { kind: "answered", text: this.#answer + CUT_OFF };
    if (this.cutShort) return this.cutShort;
    const [detail, status] =
      result.subtype === "success"
        ? [result.result, result.api_error_status]
        : [result.errors.join("\n") || result.subtype];
    const cause = failureCause({
      error: this.#apiError,
      status,
      terminalReason: result.terminal_reason,
      stopReason: result.stop_reason,
      text: detail,
    });
    return { kind: "failed", cause, detail };
  }
}
