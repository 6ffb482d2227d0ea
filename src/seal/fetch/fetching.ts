import { randomUUID } from "node:crypto";
import type { SignedDocument } from "../documents/document.ts";
import { lessonFields } from "../documents/lesson.ts";
import { citationsOf, digestOf } from "../documents/links.ts";
import { openDocument, signDocument } from "../documents/signing.ts";
import type { Draft, Envelope } from "../envelope/envelope.ts";
import { nodePrimitives } from "../envelope/node-primitives.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { signEnvelope } from "../envelope/signing.ts";
import { refuseSecrets } from "../scanner/scanner.ts";
import { SealError } from "../seal-error.ts";
import { MirrorClient } from "./mirror-client.ts";
import type { MirrorAddress } from "./transport.ts";
import { type IndexQuery, type Page, type Webhook, type WebhookRegistration, WebhookSchema } from "./wire.ts";

/** A mirror's URL, or its URL with a credential, or a client that is already connected. */
export type MirrorTarget = string | MirrorAddress | MirrorClient;

export interface Published extends SignedDocument {
  hash: string;
  /** False if the mirror already held it. */
  created: boolean;
}

export function connectMirror(mirror: MirrorTarget): MirrorClient {
  if (mirror instanceof MirrorClient) return mirror;
  return new MirrorClient(typeof mirror === "string" ? { url: mirror } : mirror, nodePrimitives);
}

export async function fetchVerifiedDocument(mirror: MirrorTarget, hash: string): Promise<Envelope> {
  return connectMirror(mirror).document(hash);
}

export async function fetchMirrorIndex(mirror: MirrorTarget, query?: IndexQuery): Promise<Page> {
  return connectMirror(mirror).index(query);
}

/** Publishes a signed envelope, or signs a draft and publishes that. Either is first scanned for secrets. */
export function publishDocument(mirror: MirrorTarget, envelope: Envelope): Promise<Published>;
export function publishDocument(mirror: MirrorTarget, draft: Draft, keypair: Keypair): Promise<Published>;
export async function publishDocument(mirror: MirrorTarget, document: Draft, keypair?: Keypair): Promise<Published> {
  const signed = keypair
    ? signDocument(document, keypair)
    : { envelope: openDocument(document), warnings: refuseSecrets(document) };
  return { ...signed, hash: signed.envelope.hash, created: await connectMirror(mirror).publish(signed.envelope) };
}

/** For notes and capabilities: gives the copy that one of `authors` already published, if there is one. */
export async function publishOnce(
  mirror: MirrorClient,
  draft: Draft,
  keypair: Keypair,
  authors: string[] = [keypair.did],
): Promise<Published> {
  const signed = signDocument(draft, keypair);
  const digest = digestOf(signed.envelope, nodePrimitives);
  if (!digest) throw new SealError("invalid_payload", "Only notes and capabilities are published once.");
  const { items } = await mirror.index({ digest, author: authors.slice(0, 100), order: "newest" });
  const earlier = items.find(({ envelope }) => covers(envelope, signed.envelope));
  if (earlier) return { ...signed, envelope: earlier.envelope, hash: earlier.hash, created: false };
  return { ...signed, hash: signed.envelope.hash, created: await mirror.publish(signed.envelope) };
}

/** Of two documents with one text, whether the later adds nothing: no repository, question or citation. */
function covers(earlier: Envelope, later: Envelope): boolean {
  const extras = (document: Envelope): string[] => [
    ...(lessonFields(document).questions ?? []),
    ...citationsOf(document).map(({ hash }) => hash),
  ];
  const { repository } = lessonFields(earlier);
  const known = [earlier.hash, ...extras(earlier)];
  const replacesIt = extras(later).includes(earlier.hash);
  const holdsThere = (!repository && !replacesIt) || repository === lessonFields(later).repository;
  return holdsThere && extras(later).every((extra) => known.includes(extra));
}

/** Asks the mirror to POST each new document to a URL. The `secret` that signs deliveries is given only now. */
export async function registerWebhook(
  mirror: MirrorTarget,
  webhook: WebhookRegistration,
  keypair: Keypair,
): Promise<Webhook> {
  const client = connectMirror(mirror);
  const body = await signRequest(client, "webhook-registration", webhook, keypair);
  return client.transport.ask(WebhookSchema, "POST", "/webhooks", { body });
}

export async function deleteWebhook(mirror: MirrorTarget, id: string, keypair: Keypair): Promise<void> {
  const client = connectMirror(mirror);
  const body = await signRequest(client, "webhook-deletion", { id }, keypair);
  await client.transport.send("DELETE", `/webhooks/${encodeURIComponent(id)}`, { body });
}

async function signRequest(mirror: MirrorClient, type: string, request: object, keypair: Keypair): Promise<Envelope> {
  const { mirrorId } = (await mirror.info()).founding.payload;
  return signEnvelope({ type, payload: { ...request, mirrorId, nonce: randomUUID() } }, keypair);
}
