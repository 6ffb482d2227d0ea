import { appendFileSync } from "node:fs";
import { type Heartbeat, startHeartbeat } from "../../client/heartbeat.ts";
import type { HubClient } from "../../client/hub-client.ts";
import { isPassing } from "../../client/hub-error.ts";
import { untilAnswered } from "../../client/retry.ts";
import type { Meter } from "../../core/meter.ts";
import { storable } from "../../protocol/values.ts";
import { type TaskDocument, type TaskStep, WORK_LIMITS } from "../../protocol/work-values.ts";
import { type Opening, type Progress, workerApi } from "../../protocol/work-worker.ts";
import { TaskCancelled, TaskFailure } from "../failure.ts";

const MAX_DOCUMENTS = 200;

/** A task's lease, its trace on the hub and its full log on this machine. */
export class Report {
  readonly logPath: string;
  readonly #meter: Meter;
  readonly #hub: HubClient;
  readonly #params: { id: string };
  readonly #control: AbortController;
  readonly #heartbeat: Heartbeat;
  readonly #steps: TaskStep[] = [];
  readonly #documents: TaskDocument[] = [];
  #acknowledged = 0;

  /** `hub` carries the lease. `control` is aborted when the task is cancelled or the lease is lost. */
  constructor(
    hub: HubClient,
    taskId: string,
    logPath: string,
    control: AbortController,
    everyMs: number,
    meter: Meter,
  ) {
    this.#meter = meter;
    this.logPath = logPath;
    this.#hub = hub;
    this.#params = { id: taskId };
    this.#control = control;
    this.#heartbeat = startHeartbeat({ everyMs, beat: () => this.#renew(), onLost: () => {} });
  }

  /** One line for everyone on the hub to read. It never holds file contents, a command or its output. */
  step(kind: TaskStep["kind"], label: string): void {
    this.log(label);
    if (this.#steps.length === WORK_LIMITS.steps) return;
    const at = new Date().toISOString();
    this.#steps.push({ seq: this.#steps.length + 1, kind, label: storable(label.slice(0, 300)), at });
    this.#heartbeat.now();
  }

  /** Stays on this machine. It never throws, since a full disk must not keep a task from saying so. */
  log(text: string): void {
    try {
      appendFileSync(this.logPath, `${new Date().toISOString()} ${text}\n`, { mode: 0o600 });
    } catch {
      // The work's own writes will fail too, and be reported.
    }
  }

  addDocument(document: TaskDocument): void {
    const known = this.#documents.some(({ hash, use }) => hash === document.hash && use === document.use);
    const title = storable(document.title.slice(0, 300)).trim() || "Untitled";
    if (!known && this.#documents.length < MAX_DOCUMENTS) this.#documents.push({ ...document, title });
  }

  get progress(): Progress {
    return {
      steps: this.#steps.slice(this.#acknowledged),
      costUsd: this.#meter.spentUsd,
      documents: [...this.#documents],
    };
  }

  renewNow(): void {
    this.#heartbeat.now();
  }

  /** Comes just before anything that the world will see. It waits out a hub that is down, and throws if refused. */
  async confirmLease(opening?: Opening): Promise<void> {
    await untilAnswered(() => this.#renew(opening), this.#control.signal);
    this.#control.signal.throwIfAborted();
  }

  /** Makes an idempotent call about this task, under its lease, until the hub answers. */
  tell<T>(call: (hub: HubClient, params: { id: string }) => Promise<T>): Promise<T> {
    return untilAnswered(() => call(this.#hub, this.#params), this.#control.signal);
  }

  stop(): Promise<void> {
    return this.#heartbeat.stop();
  }

  async #renew(opening?: Opening): Promise<void> {
    const sent = this.#steps.length;
    try {
      const body = { ...this.progress, opening };
      const { cancel } = await this.#hub.call(workerApi.renewTask, { params: this.#params, body });
      this.#acknowledged = Math.max(this.#acknowledged, sent);
      if (cancel) this.#control.abort(new TaskCancelled("Cancelled."));
    } catch (cause) {
      if (!isPassing(cause)) this.#control.abort(new TaskFailure("The worker lost the task's lease.", { cause }));
      throw cause;
    }
  }
}
