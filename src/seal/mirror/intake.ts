import { HttpError, invalid } from "../../http/http-error.ts";
import type { RateLimits } from "../../http/rate-limits.ts";
import { KEY_BINDING } from "../../protocol/memory.ts";
import { isBuiltIn } from "../documents/payloads.ts";
import { type Envelope, HashSchema, signerOf } from "../envelope/envelope.ts";
import type { Examined } from "../envelope/sealing.ts";
import { type Arrival, append, knownAs } from "./arrival-log.ts";
import type { Quotas } from "./limits.ts";
import { asRefusal, unavailable } from "./refusals.ts";
import type { MirrorDatabase } from "./tables.ts";
import { type BulkVerifier, isDocument, type Verdict } from "./verification.ts";

export interface Receipt {
  hash: string | null;
  status: number;
  refusal?: HttpError;
}

export interface IntakeContext {
  database: MirrorDatabase;
  verifier: BulkVerifier;
  rateLimits: RateLimits;
  quotas: Quotas;
  allowUnregisteredTypes: boolean;
}

/** `replicated` documents come from a peer or a store that the operator chose: verified, but past quotas and types. */
export type Source = "published" | "replicated";

/** Signed to be obeyed and not published. Anyone can read a key's heartbeats, and could spend its quota with them. */
const REQUEST_TYPES = ["heartbeat", "webhook-registration", "webhook-deletion", KEY_BINDING];

/** A commit rewrites every index page that it touches, so larger groups cost less, and hold the event loop for longer. */
const GROUP_SIZE = 250;

/** Verifies and durably appends documents, in order. One that is refused holds up no other. */
export async function takeIn(
  context: IntakeContext,
  values: unknown[],
  source: Source,
): Promise<{ receipts: Receipt[]; erased: boolean }> {
  const outcomes: (Arrival | HttpError)[] = [];
  let erased = false;
  for (const verifying of context.verifier.verifyAhead(inGroups(values))) {
    const checked = await verifying;
    const admitted = source === "published" ? await admitAll(context, checked) : checked;
    const written = await write(context.database, admitted.filter(isDocument));
    erased ||= written.erased;
    outcomes.push(...admitted.map((each) => (isDocument(each) ? (written.arrivals.shift() as Arrival) : each)));
  }
  return { receipts: outcomes.map((outcome, at) => receipt(values[at], outcome)), erased };
}

/** A schema ends its group, so that the documents after it find their type defined. */
function inGroups(values: unknown[]): unknown[][] {
  const groups: unknown[][] = [[]];
  for (const value of values) {
    const size = groups.at(-1)?.push(value);
    if (size === GROUP_SIZE || (value as { type?: unknown } | null)?.type === "schema") groups.push([]);
  }
  return groups;
}

/** Only a verified, new document is charged, so that nobody can spend another key's quota. */
async function admitAll(context: IntakeContext, checked: Verdict[]): Promise<Verdict[]> {
  const { database, rateLimits, quotas, allowUnregisteredTypes } = context;
  const known = await knownAs(
    database.read,
    checked.filter(isDocument).map(({ envelope }) => envelope.hash),
  );
  const admit = async (document: Examined): Promise<Examined> => {
    const { envelope } = document;
    if (known.has(envelope.hash)) return document;
    if (REQUEST_TYPES.includes(envelope.type)) throw invalid(`A ${envelope.type} is a request, not a document.`);
    await rateLimits.spend(envelope.type === "tombstone" ? quotas.tombstones : quotas.documents, signerOf(envelope));
    if (envelope.type === "schema" || !isBuiltIn(envelope.type)) {
      // Loaded on demand, since its validator takes longer to load than most commands take to run.
      const { checkCustomType } = await import("./custom-types.ts");
      await checkCustomType(database.read, envelope, allowUnregisteredTypes);
      await new Promise(setImmediate);
    }
    return document;
  };
  const admitted: Verdict[] = [];
  const judged = new Map<string, Verdict>();
  for (const each of checked) {
    const verdict = isDocument(each) ? (judged.get(each.envelope.hash) ?? (await admit(each).catch(asRefusal))) : each;
    if (isDocument(each)) judged.set(each.envelope.hash, verdict);
    admitted.push(verdict);
  }
  return admitted;
}

async function write(database: MirrorDatabase, documents: Examined[]): ReturnType<typeof append> {
  if (documents.length === 0) return { arrivals: [], erased: false };
  return database.write(({ db }) => append(db, documents));
}

function receipt(value: unknown, outcome: Arrival | HttpError): Receipt {
  if (outcome === "stored" || outcome === "held") {
    return { hash: (value as Envelope).hash, status: outcome === "stored" ? 201 : 200 };
  }
  const hash = HashSchema.safeParse((value as { hash?: unknown } | null)?.hash).data ?? null;
  const refusal = outcome instanceof HttpError ? outcome : unavailable(outcome);
  return { hash, status: refusal.status, refusal };
}
