import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Mirror } from "../mirror/mirror.ts";
import { Repeatable } from "../mirror/repeatable.ts";
import { profileOf, search } from "../mirror/search.ts";
import { mirrorFiles } from "../mirror/start-mirror.ts";
import { RemoteStore } from "../store/remote-store.ts";
import type { Store } from "../store/store.ts";
import { type AuthorProfile, MAX_QUERY_LENGTH, type SearchOptions, type SearchResult } from "./results.ts";

export interface ResolverOptions {
  /** The DIDs that you trust. Without any, everyone is a stranger and outcomes count for nothing. */
  roots?: readonly string[];
  /** Keeps the index between runs. By default it is temporary. */
  directory?: string;
}

/** Searches any store with an index of its own, so over a `RemoteStore` the ranking owes nothing to the mirror. */
export class Resolver {
  readonly #store: Store;
  readonly #options: ResolverOptions;
  readonly #reading = new Repeatable(() => this.#readStore());
  #opened: Promise<Mirror> | undefined;
  #removeDirectory: (() => void) | undefined;
  #remoteCursor: string | undefined;

  constructor(store: Store, options: ResolverOptions = {}) {
    this.#store = store;
    this.#options = options;
  }

  async resolve(query: string, options: SearchOptions = {}): Promise<SearchResult[]> {
    await this.#reading.run();
    const { results } = await search(await this.#open(), query.slice(0, MAX_QUERY_LENGTH), options);
    if (this.#store instanceof RemoteStore) return results;
    const stillStored = await Promise.all(results.map(({ hash }) => this.#store.has(hash)));
    return results.filter((_, at) => stillStored[at]);
  }

  async profile(did: string): Promise<AuthorProfile> {
    await this.#reading.run();
    return profileOf(await this.#open(), did);
  }

  async close(): Promise<void> {
    await this.#reading.stop();
    await (await this.#opened)?.close();
    if (!this.#removeDirectory) return;
    process.off("exit", this.#removeDirectory);
    this.#removeDirectory();
  }

  #open(): Promise<Mirror> {
    const { roots, directory } = this.#options;
    this.#opened ??= Mirror.open({ ...mirrorFiles(directory ?? this.#temporaryDirectory()), roots, rateLimits: false });
    return this.#opened;
  }

  #temporaryDirectory(): string {
    const directory = mkdtempSync(join(tmpdir(), "seal-resolver-"));
    this.#removeDirectory = () => rmSync(directory, { recursive: true, force: true });
    process.once("exit", this.#removeDirectory);
    return directory;
  }

  /** A mirror is read by its cursor, which is quicker than a listing and keeps the order of arrival. */
  async #readStore(): Promise<void> {
    const local = await this.#open();
    if (!(this.#store instanceof RemoteStore)) return local.reconcile(this.#store);
    for await (const items of this.#store.mirror.pages({ after: this.#remoteCursor })) {
      await local.receive(
        items.map(({ envelope }) => envelope),
        "replicated",
      );
      this.#remoteCursor = items.at(-1)?.cursor;
    }
  }
}
