import { Hono } from "hono";
import { z } from "zod";
import { forbidden, HttpError, invalid } from "../../http/http-error.ts";
import { isOfType, isPermanent } from "../documents/payloads.ts";
import { type Envelope, HashSchema, signerOf } from "../envelope/envelope.ts";
import { MAX_BATCH_BYTES, MAX_BATCH_DOCUMENTS } from "../fetch/wire.ts";
import { knownAs } from "./arrival-log.ts";
import { readSuccession, stateGiven } from "./deletion.ts";
import { entryFor, servedRow } from "./listing.ts";
import type { Mirror } from "./mirror.ts";
import { unavailable } from "./refusals.ts";
import { jsonBody, type MirrorEnv, parsed } from "./requests.ts";
import { storedDocument } from "./stored-document.ts";
import type { Tables } from "./tables.ts";
import { verifyDocument } from "./verification.ts";

const Batch = z.object({ documents: z.array(z.unknown()).max(MAX_BATCH_DOCUMENTS) });

export function documentRoutes(mirror: Mirror): Hono<MirrorEnv> {
  const { read } = mirror.database;

  async function receiveOne(value: unknown): Promise<{ hash?: string | null; isNew: boolean }> {
    const [receipt] = await mirror.receive([value], "published");
    if (receipt?.refusal) throw receipt.refusal;
    return { hash: receipt?.hash, isNew: receipt?.status === 201 };
  }

  return new Hono<MirrorEnv>()
    .post("/documents", async (c) => {
      const { hash, isNew } = await receiveOne(await jsonBody(c));
      return c.json({ hash }, isNew ? 201 : 200);
    })
    .post("/documents/batch", async (c) => {
      const { documents } = parsed(Batch, await jsonBody(c, MAX_BATCH_BYTES));
      const results = (await mirror.receive(documents, "published")).map(({ hash, status, refusal }) => {
        return { hash, status, error: refusal && { code: refusal.code, message: refusal.message } };
      });
      return c.json({ results });
    })
    .get("/documents/:hash", async (c) => {
      const body = await requireBody(read, parsed(HashSchema, c.req.param("hash")));
      return c.body(body, 200, { "Content-Type": "application/json" });
    })
    .delete("/documents/:hash", async (c) => {
      const target = parsed(HashSchema, c.req.param("hash"));
      const { envelope } = await verifyDocument(await jsonBody(c));
      if (!isOfType(envelope, "tombstone") || envelope.payload.target !== target) {
        throw invalid("The body must be a tombstone whose target is this document.");
      }
      await refuseUnlessEntitled(read, envelope, target);
      const { hash } = await receiveOne(envelope);
      return c.json({ hash, target });
    });
}

export async function requireBody(db: Tables, hash: string): Promise<string> {
  const row = await servedRow(db, hash);
  if (!row) throw unavailable((await knownAs(db, [hash])).get(hash));
  if (row.body && storedDocument(row, true)) return row.body;
  throw new HttpError(410, "damaged", `This mirror's copy of ${hash} is damaged. Restore a backup, or delete it.`);
}

/** A tombstone for a document not yet seen is taken, and judged when that arrives. */
async function refuseUnlessEntitled(db: Tables, tombstone: Envelope, hash: string): Promise<void> {
  const target = await entryFor(db, hash);
  if (!target) return;
  if (isPermanent(target.type)) throw forbidden("Tombstones and key rotations cannot be deleted.");
  if (stateGiven([signerOf(tombstone)], target.signer, await readSuccession(db)) === "held") {
    throw forbidden("Only the key that signed a document, or its undisputed successor, can delete it.");
  }
}
