import { peerFollowers } from "./federation.ts";
import { Followers } from "./followers.ts";
import type { Mirror } from "./mirror.ts";
import { Repeatable } from "./repeatable.ts";
import { type WebhookContext, webhookFollowers } from "./webhooks.ts";

export interface BackgroundOptions {
  /** Other mirrors' addresses. */
  peers?: readonly string[];
  /** How often to ask each peer for what it has not forwarded. 30 s by default. */
  repairMs?: number;
  /** The first wait after a failed delivery, which then doubles. 1 s by default. */
  retryMs?: number;
}

/** What a serving mirror does unasked: index, forward, repair and call webhooks. Returns the way to stop it. */
export async function startBackground(mirror: Mirror, options: BackgroundOptions = {}): Promise<() => Promise<void>> {
  const { peers = [], repairMs = 30_000, retryMs = 1_000 } = options;
  const { database, log } = mirror;
  const replicate = (values: unknown[]) => mirror.receive(values, "replicated");
  const federation = await peerFollowers({ database, log, repairMs, replicate }, [...new Set(peers)]);
  const followers = new Followers(database, retryMs);
  const report = (err: Error): void => log.error({ err }, "The mirror's background work failed");
  const sweep = new Repeatable(async () => {
    await followers.start([...federation, ...(await webhookFollowers(webhookContext(mirror)))], report);
  });
  const wake = (): void => void sweep.run().catch(report);
  const timer = setInterval(wake, Math.min(retryMs, repairMs)).unref();
  const stopListening = mirror.arrivals.on(() => {
    if (mirror.arrivals.closed) return;
    wake();
    mirror.index.catchUp().catch(report);
  });
  wake();
  return async () => {
    clearInterval(timer);
    stopListening();
    await sweep.stop();
    await followers.stop();
  };
}

export function webhookContext(mirror: Mirror): WebhookContext {
  const { database, outbound, log } = mirror;
  return { database, outbound, log, mayRead: (key) => mirror.mayRead(key) };
}
