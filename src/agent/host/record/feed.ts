import { isPassing } from "../../../client/hub-error.ts";
import { api, type HubClient } from "../../../client/index.ts";
import { diffSteps } from "../../../protocol/live-turn.ts";
import type { Step } from "../../../protocol/messages.ts";
import type { TurnReport } from "../../../protocol/turns.ts";
import { stepsOf } from "./steps.ts";
import type { TurnRecorder } from "./turn-recorder.ts";

const UPDATE_MS = 60;
const RETRY_MS = 1_000;
const PARTS_AT_ONCE = 200;
/** Live updates are not stored, so whoever comes late needs all the steps again. The longer they are, the rarer that is. */
const WHOLE_PICTURE = { everyMs: 3_000, charactersPerMs: 0.5 };

type Facts = Omit<TurnReport, "parts">;

/** Sends a running turn's record to the hub as it grows, one request at a time. Unless it is quiet, its live text too. */
export class Feed {
  readonly #hub: HubClient;
  readonly #params: { id: string };
  readonly #recorder: TurnRecorder;
  readonly #quiet: boolean;
  #facts: Facts;
  #shown = { steps: [] as Step[], text: "", wholeDueAt: 0 };
  #sending = false;
  #closed = false;

  constructor(hub: HubClient, turnId: string, recorder: TurnRecorder, audience: NonNullable<TurnReport["audience"]>) {
    this.#hub = hub;
    this.#params = { id: turnId };
    this.#recorder = recorder;
    this.#quiet = audience.quiet;
    this.#facts = { audience };
    this.#next(UPDATE_MS);
  }

  tell(facts: Facts): void {
    this.#facts = { ...this.#facts, ...facts };
  }

  /** Gives what the hub may still lack, to be sent with the turn's ending. After that, only `wake` sends more. */
  close(): TurnReport {
    const report = { ...this.#facts, parts: this.#recorder.outline.unsent() };
    this.#closed = true;
    this.#facts = {};
    this.#recorder.outline.acknowledge(report.parts);
    return report;
  }

  wake(): void {
    if (!this.#sending) this.#next(UPDATE_MS);
  }

  #next(delayMs: number): void {
    this.#sending = true;
    setTimeout(async () => {
      const fault = await this.#send().catch((error: unknown) => error);
      const hasMore = this.#recorder.outline.unsent(1).length > 0 && (!fault || isPassing(fault));
      this.#sending = !this.#closed || hasMore;
      if (this.#sending) this.#next(fault ? RETRY_MS : UPDATE_MS);
    }, delayMs).unref();
  }

  async #send(): Promise<void> {
    const { outline } = this.#recorder;
    this.#recorder.catchUp();
    const [facts, parts] = [this.#facts, outline.unsent(PARTS_AT_ONCE)];
    if (parts.length > 0 || Object.keys(facts).length > 0) {
      await this.#hub.call(api.reportTurn, { params: this.#params, body: { ...facts, parts } });
      outline.acknowledge(parts);
      if (this.#facts === facts) this.#facts = {};
    }
    if (!this.#quiet && !this.#closed) await this.#show(parts.length > 0);
  }

  async #show(partsChanged: boolean): Promise<void> {
    const { writing, outline } = this.#recorder;
    const before = this.#shown;
    const whole = Date.now() >= before.wholeDueAt;
    const text = writing?.text ?? "";
    if (!whole && !partsChanged && text === before.text) return;
    const steps = stepsOf(this.#recorder);
    const update = diffSteps(whole ? [] : before.steps, steps);
    if (update.changes.length === 0 && steps.length === before.steps.length) return;
    const { everyMs, charactersPerMs } = WHOLE_PICTURE;
    const wholeDueAt = whole
      ? Date.now() + Math.max(everyMs, JSON.stringify(update).length / charactersPerMs)
      : before.wholeDueAt;
    this.#shown = { steps, text, wholeDueAt };
    const body = { ...update, writing: outline.parts[writing?.position ?? -1]?.id };
    await this.#hub.call(api.streamTurn, { params: this.#params, body });
  }
}
