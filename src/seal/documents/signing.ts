import type { Draft, Envelope } from "../envelope/envelope.ts";
import { nodePrimitives } from "../envelope/node-primitives.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { refuseSecrets } from "../scanner/scanner.ts";
import { readDocument, type SignedDocument, writeDocument } from "./document.ts";
import { type Meeting, statementMessage } from "./inner-signatures.ts";

/** Scans for secrets, checks the payload against its type, and signs. */
export function signDocument(draft: Draft, keypair: Keypair): SignedDocument {
  return writeDocument(draft, keypair, nodePrimitives);
}

/** As `openEnvelope`, and also checks the payload and any signatures inside it. */
export function openDocument(value: unknown): Envelope {
  return readDocument(value, nodePrimitives);
}

/** The next statement of a meeting, to append to its `statements`. */
export function signStatement(meeting: Meeting, text: string, speaker: Keypair): Meeting["statements"][number] {
  refuseSecrets({ text });
  const signature = nodePrimitives.sign(speaker, statementMessage(meeting, speaker.did, text));
  return { speaker: speaker.did, text, signature };
}
