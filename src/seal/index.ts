export { noteDraft } from "./documents/note.ts";
export {
  BenchmarkPayloadSchema,
  CapabilityPayloadSchema,
  type Citation,
  CitationSchema,
  ClaimPayloadSchema,
  type DocumentOf,
  EnvironmentSchema,
  IntentPayloadSchema,
  InvocationPayloadSchema,
  isOfType,
  KeyRotationPayloadSchema,
  KnowledgePayloadSchema,
  MeetingPayloadSchema,
  OutcomePayloadSchema,
  type PayloadOf,
  ResearchPayloadSchema,
  ResolutionPayloadSchema,
  ReviewPayloadSchema,
  SchemaPayloadSchema,
  TombstonePayloadSchema,
  TracePayloadSchema,
} from "./documents/payloads.ts";
export { openDocument, signDocument, signStatement } from "./documents/signing.ts";
export { canonicalJson } from "./envelope/canonical.ts";
export { DOCUMENT_TYPES, type Draft, type Envelope, type EnvelopeType, signerOf } from "./envelope/envelope.ts";
export type { Keypair } from "./envelope/sealing.ts";
export { computeContentHash, openEnvelope, signEnvelope, verifyEnvelope } from "./envelope/signing.ts";
export {
  connectMirror,
  deleteWebhook,
  fetchMirrorIndex,
  fetchVerifiedDocument,
  type MirrorTarget,
  type Published,
  publishDocument,
  registerWebhook,
} from "./fetch/fetching.ts";
export type { MirrorClient } from "./fetch/mirror-client.ts";
export type { IndexItem, IndexQuery, Page } from "./fetch/wire.ts";
export { decodeDidKey, encodeDidKey } from "./identity/did-key.ts";
export { didWebDocument, type ResolvedDid, resolveDid } from "./identity/did-web.ts";
export { type Identity, loadIdentity } from "./identity/key-file.ts";
export { generateKeypair, keypairFromSeed } from "./identity/keypair.ts";
export { signRotation } from "./identity/rotation.ts";
export { type Answer, countersign, type InvokeOptions, invokeAndWait } from "./invoke/caller.ts";
export { type Heartbeat, type HeartbeatOptions, startHeartbeat } from "./invoke/heartbeat.ts";
export { CapabilityProvider, type Handler, type ProviderOptions } from "./invoke/provider.ts";
export { createCanonServer } from "./mcp/server.ts";
export { type RunningMirror, type StartMirrorOptions, startMirror } from "./mirror/start-mirror.ts";
export { Resolver, type ResolverOptions } from "./resolver/resolver.ts";
export type { AuthorProfile, SearchResult, Standing } from "./resolver/results.ts";
export { type Finding, type ScanResult, scanForSecrets } from "./scanner/scanner.ts";
export { SealError } from "./seal-error.ts";
export { SealSession } from "./session/session.ts";
export { type SealSettings, settingsFromEnvironment } from "./session/settings.ts";
export { FsStore, R2Store, type R2StoreOptions } from "./store/blob-store.ts";
export { RemoteStore } from "./store/remote-store.ts";
export type { Store } from "./store/store.ts";
