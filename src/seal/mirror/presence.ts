import { invalid } from "../../http/http-error.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import type { Examined } from "../envelope/sealing.ts";
import { HeartbeatSchema, MAX_PRESENCE_MS } from "../fetch/wire.ts";
import type { MirrorDatabase, Tables } from "./tables.ts";

/** Keeps one heartbeat per key, outside the log. Says whether this one is the newest. */
export async function recordHeartbeat(database: MirrorDatabase, { envelope, canonical }: Examined): Promise<boolean> {
  const created_at = Date.parse(envelope.createdAt);
  const expires_at = Date.parse(HeartbeatSchema.safeParse(envelope).data?.payload.expiresAt ?? "");
  if (!(expires_at - created_at <= MAX_PRESENCE_MS) || canonical.length > 1024) {
    throw invalid(
      "A heartbeat has the type heartbeat, and a payload of just expiresAt, at most a day after createdAt.",
    );
  }
  const latest = { created_at, expires_at, body: canonical };
  return database.write(async ({ db }) => {
    await db
      .deleteFrom("seal_presence")
      .where("expires_at", "<", Date.now() - 30 * MAX_PRESENCE_MS)
      .execute();
    const stored = await db
      .insertInto("seal_presence")
      .values({ signer: signerOf(envelope), ...latest })
      .onConflict((conflict) =>
        conflict.column("signer").doUpdateSet(latest).where("seal_presence.created_at", "<", created_at),
      )
      .returning("signer")
      .execute();
    // One that has run out may just have been swept away, and peers would pass it back and forth for ever.
    return stored.length > 0 && expires_at > Date.now();
  });
}

export async function latestHeartbeat(db: Tables, signer: string): Promise<Envelope | undefined> {
  const row = await db.selectFrom("seal_presence").select("body").where("signer", "=", signer).executeTakeFirst();
  return row && (JSON.parse(row.body) as Envelope);
}
