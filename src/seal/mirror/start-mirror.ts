import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Hono } from "hono";
import { clientAddressFinder } from "../../http/client-address.ts";
import { answerError } from "../../http/http-error.ts";
import { listen } from "../../http/listen.ts";
import { mirrorApp } from "./app.ts";
import { type BackgroundOptions, startBackground } from "./background.ts";
import { browserGuard } from "./browser-guard.ts";
import { latestRevision } from "./changes.ts";
import { Mirror, type MirrorOptions } from "./mirror.ts";
import type { MirrorEnv } from "./requests.ts";

export interface StartMirrorOptions extends Partial<MirrorOptions>, BackgroundOptions {
  /** Holds the index and, unless `databaseUrl` is given, the database. */
  directory?: string;
  /** 0, the default, picks a free one. */
  port?: number;
  listen?: string;
  publicUrl?: string;
  trustProxy?: readonly string[];
}

export interface RunningMirror {
  url: string;
  port: number;
  /** The DID of the key that created the mirror. */
  founder: string;
  withhold(hash: string, withheld?: boolean): Promise<void>;
  close(): Promise<void>;
}

/** Serves a mirror. Given only a `store`, it rebuilds everything else from that at each start. */
export async function startMirror(options: StartMirrorOptions): Promise<RunningMirror> {
  const { port = 0, listen: address = "127.0.0.1", trustProxy = [], peers, publicUrl } = options;
  if (!options.directory && !options.databaseUrl && !options.store) {
    throw new Error("A mirror needs somewhere to keep documents: give a directory, a databaseUrl or a store.");
  }
  const addressOf = clientAddressFinder(trustProxy);
  const undo: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  try {
    const directory = options.directory ?? (await mkdtemp(join(tmpdir(), "seal-mirror-")));
    if (!options.directory) undo.push(() => rm(directory, { recursive: true, force: true }));
    const mirror = await Mirror.open({ ...options, ...mirrorFiles(directory, options) });
    undo.push(() => mirror.close());
    await mirror.reconcile();
    const app = new Hono<MirrorEnv>()
      .onError((error, c) => answerError(error, c, (err) => mirror.log.error({ err }, "The health check failed")))
      .use(browserGuard(address, publicUrl))
      .get("/healthz", async (c) => c.json({ ok: (await latestRevision(mirror.database.read)) >= 0 }))
      .route("/", mirrorApp(mirror, { identify: (c) => ({ id: addressOf(c.env.incoming) }), peers, publicUrl }));
    const server = await listen(app.fetch, { port, address, what: "mirror" });
    undo.push(server.close, () => mirror.arrivals.close());
    undo.push(await startBackground(mirror, options));
    const withhold = (hash: string, withheld?: boolean) => mirror.withhold(hash, withheld);
    return { url: server.url, port: server.port, founder: mirror.founding.author, withhold, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Withholds a document, or serves it again, by way of the database. The mirror may be running or not. */
export async function withholdBesideMirror(
  options: StartMirrorOptions & { directory: string },
  hash: string,
  withheld: boolean,
): Promise<void> {
  const mirror = await Mirror.open({ ...options, ...mirrorFiles(options.directory, options) });
  await mirror.withhold(hash, withheld).finally(() => mirror.close());
}

export function mirrorFiles(
  directory: string,
  chosen: Partial<MirrorOptions> = {},
): Pick<MirrorOptions, "databaseUrl" | "indexPath"> {
  const { databaseUrl = join(directory, "documents.db"), indexPath = join(directory, "index.db") } = chosen;
  return { databaseUrl, indexPath };
}
