import { createLog } from "../../local/log.ts";
import type { PayloadOf } from "../documents/payloads.ts";
import type { Envelope } from "../envelope/envelope.ts";
import type { Keypair } from "../envelope/sealing.ts";
import { signEnvelope } from "../envelope/signing.ts";
import { connectMirror, type MirrorTarget, publishOnce } from "../fetch/fetching.ts";
import { MAX_PRESENCE_MS } from "../fetch/wire.ts";
import { Repeatable } from "../mirror/repeatable.ts";

export interface HeartbeatOptions {
  mirror: MirrorTarget;
  /** Or a function that gives the current one, which is asked before each beat. */
  keypair: Keypair | (() => Promise<Keypair>);
  /** Each is published unless the mirror already holds it from this key. */
  capabilities?: PayloadOf<"capability">[];
  /** A minute by default. Presence lasts three times as long. */
  intervalMs?: number;
  /** Told of each later beat that fails. The next is still tried. */
  onError?(error: Error): void;
}

export interface Heartbeat {
  /** The capabilities' hashes, in order. */
  capabilities: string[];
  first: Envelope;
  stop(): Promise<void>;
}

const BEATS_MISSED_BEFORE_ABSENT = 3;

/** Keeps a key's presence fresh. Beats replace one another outside the log, so search never holds a copy of one. */
export async function startHeartbeat(options: HeartbeatOptions): Promise<Heartbeat> {
  const { keypair, capabilities = [], intervalMs = 60_000 } = options;
  const { onError = (err) => createLog("heartbeat").warn({ err }, "A heartbeat failed") } = options;
  const mirror = connectMirror(options.mirror);

  const announced = new Map<string, Envelope[]>();

  /** Signed once for each key. Sent again, they refill a mirror that lost them, and cannot undo a deletion. */
  async function announce(key: Keypair): Promise<Envelope[]> {
    const documents = announced.get(key.did) ?? [];
    announced.set(key.did, documents);
    if (documents.length > 0) await mirror.publishBatch(documents);
    for (const payload of capabilities.slice(documents.length)) {
      documents.push((await publishOnce(mirror, { type: "capability", payload }, key)).envelope);
    }
    return documents;
  }

  async function beat(): Promise<Omit<Heartbeat, "stop">> {
    const key = typeof keypair === "function" ? await keypair() : keypair;
    const hashes = (await announce(key)).map(({ hash }) => hash);
    const now = Date.now();
    const expiresAt = new Date(now + Math.min(BEATS_MISSED_BEFORE_ABSENT * intervalMs, MAX_PRESENCE_MS)).toISOString();
    const body = signEnvelope(
      { type: "heartbeat", createdAt: new Date(now).toISOString(), payload: { expiresAt } },
      key,
    );
    await mirror.transport.send("PUT", "/presence", { body });
    return { capabilities: hashes, first: body };
  }

  const started = await beat();
  const beating = new Repeatable(async () => void (await beat()));
  const timer = setInterval(() => void beating.run().catch(onError), intervalMs);
  return {
    ...started,
    async stop() {
      clearInterval(timer);
      await beating.stop();
    },
  };
}
