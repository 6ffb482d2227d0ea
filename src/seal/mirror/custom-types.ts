import { checkJsonSchema, misfit } from "../documents/json-schema.ts";
import { isBuiltIn, isOfType } from "../documents/payloads.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import { SealError } from "../seal-error.ts";
import { readSuccession } from "./deletion.ts";
import { list } from "./listing.ts";
import type { Tables } from "./tables.ts";

const MAX_VERSIONS = 20;

/** A custom type belongs to whoever defined it here first, and a payload must fit one of that identity's versions. */
export async function checkCustomType(db: Tables, envelope: Envelope, allowUnregistered: boolean): Promise<void> {
  if (isOfType(envelope, "schema")) return checkDefinition(envelope.payload.jsonSchema, envelope.payload.examples);
  const { type, payload } = envelope;
  if (isBuiltIn(type)) return;
  const [first] = (await list(db, { defines: type, limit: 1 })).items;
  if (!first && allowUnregistered) return;
  if (!first)
    throw new SealError("unregistered_type", `This mirror has no type ${type}. Publish a schema document first.`);
  const signers = (await readSuccession(db)).chain(signerOf(first.envelope));
  const versions = await list(db, { defines: type, signers, newestFirst: true, limit: MAX_VERSIONS });
  let latestFault: string | undefined;
  for (const { envelope: version } of versions.items) {
    const fault = isOfType(version, "schema") && misfit(version.payload.jsonSchema, payload, "payload");
    if (!fault) return;
    latestFault ??= fault;
  }
  throw new SealError("invalid_payload", `Not a valid ${type}. ${latestFault}`);
}

function checkDefinition(jsonSchema: Record<string, unknown>, examples: unknown[] = []): void {
  checkJsonSchema(jsonSchema);
  for (const [at, example] of examples.entries()) {
    const fault = misfit(jsonSchema, example, `examples/${at}`);
    if (fault) throw new SealError("invalid_payload", `Not a valid schema. ${fault}`);
  }
}
