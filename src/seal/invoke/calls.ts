import { randomUUID } from "node:crypto";
import { type DocumentOf, isOfType, type PayloadOf } from "../documents/payloads.ts";
import { type Draft, type Envelope, signerOf } from "../envelope/envelope.ts";
import type { MirrorClient } from "../fetch/mirror-client.ts";
import { SealError } from "../seal-error.ts";

export const MAX_INVOCATION_MS = 24 * 3_600_000;

export type Capability = DocumentOf<"capability">;
export type Invocation = DocumentOf<"invocation">;
export type Outcome = DocumentOf<"outcome">;
export type Report = Pick<PayloadOf<"outcome">, "success" | "result" | "latencyMs" | "evidence" | "environment">;

export async function fetchCapability(mirror: MirrorClient, hash: string): Promise<Capability> {
  const document = await mirror.document(hash);
  if (isOfType(document, "capability")) return document;
  throw new SealError("not_a_capability", `${hash} is of the type ${document.type}. Only a capability can be invoked.`);
}

/** Bound to this capability, its signer and a time, with a nonce that mirror and provider each accept once. */
export async function invocationDraft(capability: Capability, input: unknown, lifetimeMs: number): Promise<Draft> {
  await requireFit(capability, "input", input);
  const provider = signerOf(capability);
  const expiresAt = new Date(Date.now() + Math.min(lifetimeMs, MAX_INVOCATION_MS)).toISOString();
  const payload = { capability: capability.hash, provider, input, nonce: randomUUID(), expiresAt };
  return { type: "invocation", payload, to: [provider] };
}

/** Says how following a document, or answering a call, turned out. */
export function outcomeDraft(target: Envelope, report: Report): Draft {
  const environment = { runtime: `node ${process.versions.node}`, os: process.platform, arch: process.arch };
  const payload = { target: target.hash, ...report, environment: report.environment ?? environment };
  return { type: "outcome", payload, replyTo: target.hash, to: [signerOf(target)] };
}

export async function requireFit(capability: Capability, side: "input" | "output", value: unknown): Promise<void> {
  const fault = await misfitOf(capability, side, value);
  if (fault) throw new SealError(`invalid_${side}`, `This does not fit the capability's ${side} schema: ${fault}.`);
}

export async function misfitOf(
  capability: Capability,
  side: "input" | "output",
  value: unknown,
): Promise<string | undefined> {
  const { misfit } = await import("../documents/json-schema.ts");
  return misfit(capability.payload[`${side}Schema`], value ?? null, side);
}
