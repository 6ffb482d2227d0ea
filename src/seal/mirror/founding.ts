import { randomUUID } from "node:crypto";
import type { Keypair } from "../envelope/sealing.ts";
import { signEnvelope } from "../envelope/signing.ts";
import type { Founding } from "../fetch/wire.ts";
import { generateKeypair } from "../identity/keypair.ts";
import type { MirrorDatabase, Tables } from "./tables.ts";

/** The claim signed when the mirror was created. Without a `founder`, a key is made for it and thrown away. */
export async function foundMirror(database: MirrorDatabase, founder?: Keypair): Promise<Founding> {
  const found = async (db: Tables): Promise<Founding> => {
    const payload = { statement: "This key founded this Seal mirror.", mirrorId: randomUUID() };
    const claim = signEnvelope({ type: "claim", payload }, founder ?? generateKeypair());
    await db
      .insertInto("seal_settings")
      .values({ name: "founding", value: JSON.stringify(claim) })
      .execute();
    return claim as Founding;
  };
  return (await stored(database.read)) ?? database.write(async ({ db }) => (await stored(db)) ?? found(db));
}

async function stored(db: Tables): Promise<Founding | undefined> {
  const row = await db.selectFrom("seal_settings").select("value").where("name", "=", "founding").executeTakeFirst();
  return row && (JSON.parse(row.value) as Founding);
}
