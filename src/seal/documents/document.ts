import { canonicalJson } from "../envelope/canonical.ts";
import { type Draft, describeIssues, type Envelope } from "../envelope/envelope.ts";
import { type Examined, examine, type Keypair, type Primitives, seal, verified } from "../envelope/sealing.ts";
import { type Finding, refuseSecrets } from "../scanner/scanner.ts";
import { SealError } from "../seal-error.ts";
import { innerSignatures } from "./inner-signatures.ts";
import { isBuiltIn, PAYLOAD_SCHEMAS } from "./payloads.ts";

export interface SignedDocument {
  envelope: Envelope;
  /** What the scanner thought worth a second look. */
  warnings: Finding[];
}

/** A document is an envelope whose payload fits its type. Custom types are the mirror's to check. */
export function examineDocument(value: unknown, primitives: Primitives): Examined {
  const examined = examine(value, primitives);
  checkPayload(examined.envelope);
  return { ...examined, signatures: [...examined.signatures, ...innerSignatures(examined.envelope)] };
}

export function readDocument(value: unknown, primitives: Primitives): Envelope {
  return verified(examineDocument(value, primitives), primitives);
}

/** The one way from a draft to something publishable: scan, check, and only then sign. */
export function writeDocument(draft: Draft, keypair: Keypair, primitives: Primitives): SignedDocument {
  const content = JSON.parse(canonicalJson(draft)) as Draft;
  const warnings = refuseSecrets(content);
  checkPayload(content);
  return { envelope: readDocument(seal(content, keypair, primitives), primitives), warnings };
}

function checkPayload({ type, payload }: Draft): void {
  const checked = isBuiltIn(type) ? PAYLOAD_SCHEMAS[type].safeParse(payload) : undefined;
  if (checked?.error) throw new SealError("invalid_payload", `Not a valid ${type}. ${describeIssues(checked.error)}`);
}
