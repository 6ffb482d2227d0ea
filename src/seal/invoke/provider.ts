import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { canonHome } from "../../local/home.ts";
import { createLog } from "../../local/log.ts";
import { isOfType, type PayloadOf } from "../documents/payloads.ts";
import { signDocument } from "../documents/signing.ts";
import { clip } from "../documents/text.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { connectMirror, type MirrorTarget } from "../fetch/fetching.ts";
import type { MirrorClient } from "../fetch/mirror-client.ts";
import { MAX_WAIT_SECONDS } from "../fetch/wire.ts";
import { Repeatable } from "../mirror/repeatable.ts";
import { scanForSecrets } from "../scanner/scanner.ts";
import { SealError } from "../seal-error.ts";
import { CallLedger } from "./call-ledger.ts";
import {
  type Capability,
  fetchCapability,
  type Invocation,
  MAX_INVOCATION_MS,
  outcomeDraft,
  type Report,
  requireFit,
} from "./calls.ts";
import { startHeartbeat } from "./heartbeat.ts";

export interface ProviderOptions {
  mirror: MirrorTarget;
  keypair: Keypair;
  /** Holds the nonces seen and the outcomes not yet sent. By default a folder for this key in the Canon home. */
  directory?: string;
  /** How many calls may run at once. 4 by default. */
  concurrency?: number;
  heartbeatMs?: number;
  /** The wait before the mirror is tried again. 2 s by default. */
  retryMs?: number;
  /** Told of failures that no caller sees. It must not throw. */
  onError?(error: Error): void;
}

/**
 * Gets input that fits the capability's schema. What it returns is published as the result; if it throws, its message
 * is published as a failure. Anyone who can reach the mirror can call, so check `caller` where that matters.
 */
export type Handler<Input = unknown> = (
  input: Input,
  call: { caller: string; invocation: Invocation; signal: AbortSignal },
) => unknown;

/** Answers invocations of its capabilities, each at most once, and sends each answer until the mirror has it. */
export class CapabilityProvider {
  readonly #options: ProviderOptions;
  readonly #mirror: MirrorClient;
  readonly #offers: { payload: PayloadOf<"capability">; handler: Handler }[] = [];
  readonly #served = new Map<string, { capability: Capability; handler: Handler }>();
  readonly #stopped = new AbortController();
  readonly #undo: (() => unknown)[] = [];
  readonly #report: (error: Error) => void;

  constructor(options: ProviderOptions) {
    this.#options = options;
    this.#mirror = connectMirror(options.mirror);
    this.#report = options.onError ?? ((err) => createLog("provider").warn({ err }, "The provider hit a fault"));
  }

  offer<Input>(capability: PayloadOf<"capability">, handler: Handler<Input>): this {
    if (this.#undo.length > 0) throw new Error("Offer every capability before starting the provider.");
    this.#offers.push({ payload: capability, handler: handler as Handler });
    return this;
  }

  /** Announces what is offered, and gives the hashes to invoke it by, in the same order. */
  async start(): Promise<string[]> {
    const { keypair, directory, heartbeatMs: intervalMs, concurrency = 4, retryMs = 2_000 } = this.#options;
    if (this.#stopped.signal.aborted) throw new Error("A provider that has stopped cannot start again. Make another.");
    const ledger = await CallLedger.open(directory ?? join(canonHome(), "seal", "providers", keypair.did.slice(-16)));
    this.#undo.push(() => ledger.close());
    try {
      const hashes = await this.#announce(intervalMs);
      for (const invocation of await ledger.unfinished()) {
        const evidence = "The provider was stopped during this call. It is not run again, and may have had effects.";
        await ledger.answer(invocation, this.#sign(invocation, { success: false, evidence }));
      }
      const sending = new Repeatable(() => this.#sendAnswers(ledger).catch(this.#report));
      const retrying = setInterval(() => void sending.run(), retryMs);
      const running = new PQueue({ concurrency });
      const listening = this.#listen(retryMs, async (invocation) => {
        await running.onSizeLessThan(1);
        running.add(() => this.#run(ledger, invocation)).then(() => sending.run(), this.#report);
      });
      void sending.run();
      this.#undo.push(async () => {
        clearInterval(retrying);
        await listening;
        await running.onIdle();
        await sending.run();
        await sending.stop();
      });
      return hashes;
    } catch (error) {
      await this.#unwind();
      throw error;
    }
  }

  /** Takes no more calls, signals those under way and waits for them. What is still unsent goes at the next start. */
  async stop(): Promise<void> {
    this.#stopped.abort();
    await this.#unwind();
  }

  async #unwind(): Promise<void> {
    for (const step of this.#undo.splice(0).reverse()) await step();
  }

  async #announce(intervalMs: number | undefined): Promise<string[]> {
    const { capabilities: hashes, stop } = await startHeartbeat({
      mirror: this.#mirror,
      keypair: this.#options.keypair,
      capabilities: this.#offers.map(({ payload }) => payload),
      intervalMs,
      onError: this.#report,
    });
    this.#undo.push(stop);
    for (const [at, { handler }] of this.#offers.entries()) {
      const capability = await fetchCapability(this.#mirror, hashes[at] ?? "");
      this.#served.set(capability.hash, { capability, handler });
    }
    return hashes;
  }

  /** Starts a day back, which is as long as an invocation lasts. The ledger knows which have been run. */
  async #listen(retryMs: number, take: (invocation: Invocation) => Promise<void>): Promise<void> {
    const { signal } = this.#stopped;
    const since = new Date(Date.now() - MAX_INVOCATION_MS).toISOString();
    const query = { type: "invocation", to: this.#options.keypair.did, since, wait: MAX_WAIT_SECONDS };
    let after: string | undefined;
    while (!signal.aborted) {
      const notBefore = Date.now() + retryMs;
      const { items = [] } =
        (await this.#mirror.index({ ...query, after }, signal).catch((error: Error) => {
          if (!signal.aborted) this.#report(error);
        })) ?? {};
      for (const { envelope, cursor } of items) {
        if (isOfType(envelope, "invocation")) await take(envelope);
        after = cursor;
      }
      if (items.length === 0) await sleep(Math.max(0, notBefore - Date.now()), undefined, { signal }).catch(() => {});
    }
  }

  async #run(ledger: CallLedger, invocation: Invocation): Promise<void> {
    const { provider, capability: hash, input, expiresAt } = invocation.payload;
    const served = provider === this.#options.keypair.did ? this.#served.get(hash) : undefined;
    const timeLeft = Math.min(Date.parse(expiresAt) - Date.now(), MAX_INVOCATION_MS);
    if (!served || timeLeft <= 0 || this.#stopped.signal.aborted || !(await ledger.begin(invocation))) return;

    const ended = new AbortController();
    const end = (): void => ended.abort();
    const expiry = setTimeout(end, timeLeft);
    this.#stopped.signal.addEventListener("abort", end);
    const started = performance.now();
    const latencyMs = (): number => Math.round(performance.now() - started);
    let outcome: Envelope;
    try {
      await requireFit(served.capability, "input", input);
      const result = await served.handler(input, { caller: signerOf(invocation), invocation, signal: ended.signal });
      await requireFit(served.capability, "output", result);
      outcome = this.#sign(invocation, { success: true, result, latencyMs: latencyMs() });
    } catch (error) {
      outcome = this.#sign(invocation, { success: false, evidence: publishable(error), latencyMs: latencyMs() });
    } finally {
      clearTimeout(expiry);
      this.#stopped.signal.removeEventListener("abort", end);
    }
    await ledger.answer(invocation, outcome);
  }

  #sign(invocation: Invocation, report: Report): Envelope {
    return signDocument(outcomeDraft(invocation, report), this.#options.keypair).envelope;
  }

  async #sendAnswers(ledger: CallLedger): Promise<void> {
    for (const { id, document } of await ledger.unsent()) {
      await this.#mirror.publish(document).catch((error: Error) => {
        if (!isFinal(error)) throw error;
        this.#report(error);
      });
      await ledger.markSent(id);
    }
  }
}

/** Any other refusal may come from a proxy, a clock or a quota, and the answer is kept for another try. */
function isFinal(error: unknown): boolean {
  return error instanceof SealError && ["deleted", "withheld", "too_large"].includes(error.code);
}

function publishable(error: unknown): string {
  const whole = (error instanceof Error ? error.message : String(error)).replace(/\p{Surrogate}/gu, "\uFFFD");
  const message = clip(whole, 1000);
  return scanForSecrets([whole, message]).blocked ? "The handler failed, with a message that held a secret." : message;
}
