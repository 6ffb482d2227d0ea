import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { sql } from "kysely";
import { notFound } from "../../http/http-error.ts";
import { createOutbound, type Outbound } from "../../http/outbound.ts";
import { createRateLimits, noRateLimits, type RateLimits } from "../../http/rate-limits.ts";
import { createLog, type Log } from "../../local/log.ts";
import { openDatabase } from "../../storage/database.ts";
import type { Keypair } from "../envelope/sealing.ts";
import type { Founding } from "../fetch/wire.ts";
import { type KeyDirectory, keyDirectory } from "../identity/did-web.ts";
import type { KeyGroup } from "../resolver/results.ts";
import type { Store } from "../store/store.ts";
import { copyToStore, readFromStore, recheckStore, storedHashes } from "./archive.ts";
import { Arrivals } from "./arrivals.ts";
import { emptyWriteAheadLog, erase, revise } from "./deletion.ts";
import { foundMirror } from "./founding.ts";
import { type Receipt, type Source, takeIn } from "./intake.ts";
import { type MirrorLimits, type Quotas, quotasFor } from "./limits.ts";
import { Repeatable } from "./repeatable.ts";
import { SearchIndex } from "./search-index.ts";
import { type MirrorDatabase, type MirrorTables, mirrorMigrations } from "./tables.ts";
import { BulkVerifier } from "./verification.ts";

export interface MirrorOptions {
  /** `postgres://…` or a SQLite file. */
  databaseUrl: string;
  /** The search index's file. It is derived, and is rebuilt if it is lost. */
  indexPath: string;
  /** Gets a copy of every document before it is acknowledged. */
  store?: Store;
  /** Signs the founding claim, if this start creates the mirror. */
  founder?: Keypair;
  /** DIDs that weight flows from, besides the founder. */
  roots?: readonly string[];
  /** Makes the mirror a members' one. Each group is one member's keys. */
  members?(): Promise<KeyGroup[]>;
  /** Whether this key may have documents sent to its webhooks. By default any may. */
  mayRead?(key: string): Promise<boolean>;
  allowUnregisteredTypes?: boolean;
  rateLimits?: Partial<MirrorLimits> | false;
  /** Private names, addresses and ranges that webhooks and `did:web` may reach. */
  allowPrivate?: readonly string[];
  outbound?: Outbound;
  log?: Log;
}

/** A mirror's parts, and the writes that must keep them in step. It has no network face of its own. */
export class Mirror {
  readonly database: MirrorDatabase;
  readonly founding: Founding;
  readonly rateLimits: RateLimits;
  readonly quotas: Quotas;
  readonly allowUnregisteredTypes: boolean;
  readonly arrivals: Arrivals;
  readonly verifier: BulkVerifier = new BulkVerifier();
  readonly index: SearchIndex;
  readonly outbound: Outbound;
  readonly keysOf: KeyDirectory;
  readonly log: Log;
  readonly #options: MirrorOptions;
  readonly #copying: Repeatable;

  static async open(options: MirrorOptions): Promise<Mirror> {
    const log = options.log ?? createLog("mirror");
    await mkdir(dirname(options.indexPath), { recursive: true, mode: 0o700 });
    const database = await openDatabase<MirrorTables>({
      url: options.databaseUrl,
      owner: "seal",
      migrations: mirrorMigrations,
      onError: (err) => log.warn({ err }, "The mirror's database connection failed"),
    });
    try {
      // Without this, an erased body would linger in the file's free pages.
      if (database.dialect === "sqlite") await database.write(({ db }) => sql`pragma secure_delete = on`.execute(db));
      const rateLimits = options.rateLimits === false ? noRateLimits : await createRateLimits(database.pool);
      return new Mirror({ ...options, log }, database, await foundMirror(database, options.founder), rateLimits);
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  private constructor(
    options: MirrorOptions & { log: Log },
    database: MirrorDatabase,
    founding: Founding,
    rateLimits: RateLimits,
  ) {
    const { store } = options;
    this.#options = options;
    this.#copying = new Repeatable(async (stopped) => store && copyToStore(database, store, stopped));
    this.database = database;
    this.founding = founding;
    this.rateLimits = rateLimits;
    this.quotas = quotasFor(options.rateLimits || {});
    this.allowUnregisteredTypes = options.allowUnregisteredTypes ?? false;
    this.arrivals = new Arrivals(database);
    this.index = new SearchIndex(database, options.indexPath);
    this.outbound = options.outbound ?? createOutbound({ allowPrivate: options.allowPrivate });
    this.keysOf = keyDirectory(this.outbound);
    this.log = options.log;
  }

  /** Resolves once whatever it acknowledges is durable, and whatever it erases is gone. */
  async receive(values: unknown[], source: Source): Promise<Receipt[]> {
    const { receipts, erased } = await takeIn(this, values, source);
    await this.#settle({ changed: receipts.some(({ status }) => status === 201 || status === 410), erased });
    return receipts;
  }

  /** Stops serving a document here, or starts again. Other mirrors are not told. */
  async withhold(hash: string, withheld = true): Promise<void> {
    const found = await this.database.write(({ db }) => revise(db, hash, { withheld: Number(withheld) }));
    if (!found) throw notFound("document");
    await this.#settle({ changed: true, erased: false });
  }

  /** Erases a document here with no tombstone, for an author who is known by other means than the signing key. */
  async erase(hash: string): Promise<void> {
    await this.database.write(({ db }) => erase(db, hash));
    await this.#settle({ changed: true, erased: true });
  }

  /** Takes in whatever the store holds that the log lacks, and the other way about. */
  async reconcile(store: Store | undefined = this.#options.store): Promise<void> {
    if (!store) return;
    const take = (envelopes: unknown[]) => takeIn(this, envelopes, "replicated");
    const report = (err: Error): void => this.log.warn({ err }, "Skipped a stored document");
    const stored = await storedHashes(store);
    if (store === this.#options.store) await recheckStore(this.database, store, stored);
    await readFromStore(this.database.read, store, stored, take, report);
    await this.#copying.run();
  }

  async keyGroups(): Promise<KeyGroup[]> {
    const { roots = [], members } = this.#options;
    const listed = await Promise.all([this.founding.author, ...roots].map(this.keysOf));
    return [...listed.map((keys) => ({ keys, trusted: true })), ...((await members?.()) ?? [])];
  }

  async mayRead(key: string): Promise<boolean> {
    return this.#options.mayRead?.(key) ?? true;
  }

  async close(): Promise<void> {
    this.arrivals.close();
    await this.#copying.stop();
    await Promise.all([this.verifier.close(), this.index.close()]).finally(() => this.database.close());
  }

  async #settle({ changed, erased }: { changed: boolean; erased: boolean }): Promise<void> {
    if (changed) this.arrivals.announce();
    await this.#copying.run();
    if (erased) await Promise.all([this.index.catchUp(), emptyWriteAheadLog(this.database)]);
  }
}
