import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { PassThrough } from "node:stream";
import {
  type Query,
  query,
  type SDKControlInitializeResponse,
  type SDKMessage,
  type SDKUserMessage,
} from "@anthropic-ai/claude-agent-sdk/core";
import type { ContextUsage } from "../../protocol/agents.ts";
import type {
  Checkpoint,
  Ending,
  Outcome,
  Prompt,
  PromptPart,
  Session,
  SessionOptions,
  Supervisor,
  Tuning,
} from "../runtime.ts";
import { RuntimeProcess } from "./process.ts";
import { type Launcher, sdkOptions } from "./sdk-options.ts";
import { TurnReader } from "./turn-reader.ts";

const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 5_000;

interface RunningTurn {
  reader: TurnReader;
  supervisor: Supervisor;
  takeSteer?(): Promise<PromptPart[]>;
  finish(outcome: Outcome): void;
  stopTimer?: NodeJS.Timeout;
}

/** One Claude Code process, which runs one turn at a time. */
export class ClaudeSession implements Session {
  readonly observed: { sessionId?: string; model?: string; permissionMode?: string } = {};
  readonly #process = new RuntimeProcess();
  readonly #prompts = new PassThrough({ objectMode: true });
  /** Emits the id of each prompt as the runtime takes it in. */
  readonly #queued = new EventEmitter();
  readonly #options: SessionOptions;
  #query!: Query;
  #offer!: SDKControlInitializeResponse;
  #tuning: Partial<Tuning>;
  #checkpoint: Checkpoint | undefined;
  #turn: RunningTurn | undefined;
  #spentUsd = 0;
  #alive = true;

  /** Rejects if the runtime does not start, cannot block on a failed hook, or cannot resume. Nothing has run by then. */
  static async open(launcher: Launcher, options: SessionOptions): Promise<ClaudeSession> {
    const session = new ClaudeSession(options);
    const turn = { supervisor: () => session.#turn?.supervisor, betweenSteps: () => session.#passOnSteer() };
    const sdk = { ...(await sdkOptions(launcher, options, turn)), spawnClaudeCodeProcess: session.#process.spawn };
    session.#query = query({ prompt: session.#prompts, options: sdk });
    void session.#readMessages();
    const giveUp = setTimeout(() => void session.close(), START_TIMEOUT_MS);
    try {
      session.#offer = await session.#query.initializationResult();
      if (!session.#offer.hook_on_failure_supported) throw new Error("It cannot block a call when a hook fails.");
      if (options.resume) session.#spentUsd = await session.#totalUsd();
      return session;
    } catch (cause) {
      await session.close();
      throw new Error(session.#process.errorOutput.trim() || (cause as Error).message, { cause });
    } finally {
      clearTimeout(giveUp);
    }
  }

  private constructor(options: SessionOptions) {
    const { model, thinkingLevel, permissionMode, resume } = options;
    this.#options = options;
    this.#tuning = { model, thinkingLevel };
    this.#checkpoint = resume?.messageId === undefined ? undefined : resume;
    this.observed.permissionMode = permissionMode;
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** The models, commands and account that the runtime reported when it started. */
  get offer(): SDKControlInitializeResponse {
    return this.#offer;
  }

  get executable(): string {
    return this.#process.command;
  }

  run(prompt: Prompt, supervisor: Supervisor): Promise<Outcome> {
    if (this.#turn) throw new Error("A turn is already running in this session.");
    const reader = new TurnReader({ checkpoint: this.#checkpoint, spentUsd: this.#spentUsd }, this.#options, (event) =>
      supervisor.onEvent?.(event),
    );
    if (!this.#alive) return Promise.resolve(reader.outcome(this.#crash()));
    return new Promise((finish) => {
      this.#turn = { reader, supervisor, finish };
      this.#prompts.write({ ...userMessage(prompt), uuid: reader.promptId });
    });
  }

  steer(take: () => Promise<PromptPart[]>): void {
    if (this.#turn) this.#turn.takeSteer = take;
  }

  stop(): void {
    if (!this.#turn) return;
    this.#turn.reader.cutShort ??= { kind: "stopped" };
    this.#interrupt(this.#turn);
  }

  async tune(wanted: Partial<Tuning>): Promise<void> {
    const { model, thinkingLevel = null, permissionMode } = wanted;
    if (permissionMode && permissionMode !== this.observed.permissionMode) {
      await this.#query.setPermissionMode(permissionMode);
      this.observed.permissionMode = permissionMode;
    }
    if (model !== this.#tuning.model) await this.#query.setModel(model);
    if (thinkingLevel !== (this.#tuning.thinkingLevel ?? null))
      await this.#query.applyFlagSettings({ effortLevel: thinkingLevel });
    this.#tuning = wanted;
  }

  async turnCostUsd(): Promise<number> {
    return this.#turn?.reader.costAt(await this.#totalUsd()) ?? 0;
  }

  async contextUsage(): Promise<ContextUsage> {
    const { totalTokens, maxTokens } = await this.#query.getContextUsage({ detail: "summary" });
    return { tokens: totalTokens, maxTokens };
  }

  async close(): Promise<void> {
    this.#alive = false;
    if (this.#turn) this.#turn.reader.cutShort ??= { kind: "stopped" };
    await this.#process.end();
    this.#query.close();
    this.#endUnfinishedTurn();
  }

  /** 0 if the runtime will not say. A resumed session's first turn is then charged for the earlier ones too. */
  #totalUsd(): Promise<number> {
    const asking = this.#query.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true });
    return asking.then(({ session }) => session.total_cost_usd).catch(() => 0);
  }

  /** The runtime waits for this between two steps, and then joins whatever is in its queue to the running turn. */
  async #passOnSteer(): Promise<void> {
    const turn = this.#turn;
    const take = turn?.takeSteer;
    if (!turn || !take || turn.reader.cutShort) return;
    turn.takeSteer = undefined;
    const parts = await take();
    if (parts.length === 0 || turn.reader.cutShort) return;
    const uuid = randomUUID();
    const queued = once(this.#queued, uuid);
    this.#prompts.write({ ...userMessage({ parts }), uuid, priority: "next" });
    await queued;
  }

  async #readMessages(): Promise<void> {
    try {
      for await (const message of this.#query) this.#read(message);
    } catch (error) {
      this.#process.errorOutput ||= (error as Error).message;
    }
    this.#alive = false;
    this.#endUnfinishedTurn();
  }

  #read(message: SDKMessage): void {
    const turnBegins = message.type === "system" && message.subtype === "init";
    if (turnBegins) {
      Object.assign(this.observed, { sessionId: message.session_id, model: message.model });
    }
    if (message.type === "system" && "permissionMode" in message && message.permissionMode) {
      this.observed.permissionMode = message.permissionMode;
    }
    if ("command_uuid" in message) this.#queued.emit(String(message.command_uuid));
    const turn = this.#turn;
    const outcome = turn?.reader.read(message);
    if (outcome) this.#finish(outcome);
    // An interrupt can overtake its prompt, and is then sent again.
    else if (turn?.reader.cutShort && (turnBegins || !turn.stopTimer)) this.#interrupt(turn);
  }

  #interrupt(turn: RunningTurn): void {
    turn.stopTimer ??= setTimeout(() => void this.close(), STOP_TIMEOUT_MS);
    // Without cancelQueued, which the SDK takes but does not declare, a prompt not yet started would still run.
    const interrupt = this.#query.interrupt as (options: { cancelQueued: boolean }) => ReturnType<Query["interrupt"]>;
    interrupt.call(this.#query, { cancelQueued: true }).then(
      (reply) =>
        reply?.cancelled?.includes(turn.reader.promptId) && this.#turn === turn ? this.#endUnfinishedTurn() : undefined,
      () => this.close(),
    );
  }

  #endUnfinishedTurn(): void {
    const reader = this.#turn?.reader;
    if (reader) this.#finish(reader.outcome(reader.cutShort ?? this.#crash()));
  }

  #finish(outcome: Outcome): void {
    const turn = this.#turn;
    this.#turn = undefined;
    this.#checkpoint = outcome.checkpoint;
    this.#spentUsd = (turn?.reader.spentBeforeUsd ?? 0) + outcome.costUsd;
    clearTimeout(turn?.stopTimer);
    turn?.finish(outcome);
  }

  #crash(): Ending {
    return { kind: "failed", cause: "crashed", detail: this.#process.errorOutput.trim() };
  }
}

function userMessage(prompt: Prompt): SDKUserMessage {
  const base = { type: "user", parent_tool_use_id: null } as const;
  if ("slashCommand" in prompt) return { ...base, message: { role: "user", content: prompt.slashCommand } };
  const content = prompt.parts.map((part) => {
    if (part.kind === "text") return { type: "text", text: part.text } as const;
    return {
      type: "image",
      source: { type: "base64", media_type: part.mediaType as "image/png", data: part.base64 },
    } as const;
  });
  return { ...base, message: { role: "user", content }, client_composed: true };
}
