import { setTimeout as sleep } from "node:timers/promises";
import { isOfType } from "../documents/payloads.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { successionOf } from "../fetch/answers.ts";
import { connectMirror, type MirrorTarget, type Published, publishDocument } from "../fetch/fetching.ts";
import type { MirrorClient } from "../fetch/mirror-client.ts";
import { MAX_WAIT_SECONDS } from "../fetch/wire.ts";
import { isTransient, SealError } from "../seal-error.ts";
import { type Capability, fetchCapability, invocationDraft, misfitOf, type Outcome, outcomeDraft } from "./calls.ts";

export interface InvokeOptions {
  mirror: MirrorTarget;
  keypair: Keypair;
  /** The capability's hash. */
  capability: string;
  input: unknown;
  /** How long to wait, and how long the invocation is good for. A minute by default. */
  timeoutMs?: number;
  /** On by default. An outcome adds to its provider's standing only once countersigned. */
  countersign?: boolean;
  signal?: AbortSignal;
}

export interface Answer {
  /** The provider says that it succeeded, and the result fits the capability's output schema. */
  success: boolean;
  result?: unknown;
  /** Why not, in the provider's words or the schema's. */
  error?: string;
  outcome: Outcome;
}

const RETRY_MS = 250;

/** Calls a capability and waits for its provider's signed answer. Throws `timed_out` if none comes. */
export async function invokeAndWait(
  options: InvokeOptions,
): Promise<Answer & { invocation: Envelope; countersignature?: Envelope }> {
  const { keypair, input, timeoutMs = 60_000, signal } = options;
  const mirror = connectMirror(options.mirror);
  const capability = await fetchCapability(mirror, options.capability);
  const draft = await invocationDraft(capability, input ?? null, timeoutMs);
  const { envelope: invocation } = await publishDocument(mirror, draft, keypair);
  const answer = await awaitAnswer(mirror, capability, invocation, timeoutMs, signal);
  if (!answer) {
    throw new SealError("timed_out", `The provider did not answer ${invocation.hash} within ${timeoutMs} ms.`);
  }
  if (options.countersign === false) return { ...answer, invocation };
  const { envelope: countersignature } = await countersign(mirror, answer.outcome, keypair, answer.success);
  return { ...answer, invocation, countersignature };
}

/** The caller's own word on a provider's outcome. */
export function countersign(
  mirror: MirrorTarget,
  outcome: Envelope,
  caller: Keypair,
  success = true,
): Promise<Published> {
  return publishDocument(mirror, outcomeDraft(outcome, { success }), caller);
}

/** Only the capability's signer, or a key that succeeds it, can answer. A mirror that is down is waited for. */
export async function awaitAnswer(
  mirror: MirrorClient,
  capability: Capability,
  invocation: Envelope,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  const deadline = Date.now() + timeoutMs;
  const provider = signerOf(capability);
  let author: string[] | undefined;
  do {
    try {
      author ??= [provider, ...successionOf((await mirror.profile(provider)).rotations).heirs(provider)];
      const wait = Math.min(MAX_WAIT_SECONDS, Math.max(0, deadline - Date.now()) / 1000);
      const { items } = await mirror.index({ type: "outcome", replyTo: invocation.hash, author, wait }, signal);
      for (const { envelope, unendorsed } of items) {
        const answers = isOfType(envelope, "outcome") && envelope.payload.target === invocation.hash;
        if (answers && !unendorsed) return await judge(capability, envelope);
      }
    } catch (error) {
      if (signal?.aborted || !isTransient(error)) throw error;
    }
    await sleep(Math.min(RETRY_MS, Math.max(0, deadline - Date.now())), undefined, { signal });
  } while (Date.now() < deadline);
  return undefined;
}

async function judge(capability: Capability, outcome: Outcome): Promise<Answer> {
  const { success, result, evidence } = outcome.payload;
  if (!success) return { success, outcome, error: typeof evidence === "string" ? evidence : "The provider failed." };
  const fault = await misfitOf(capability, "output", result);
  if (fault) return { success: false, outcome, error: `The result does not fit the output schema: ${fault}.` };
  return { success, result, outcome };
}
