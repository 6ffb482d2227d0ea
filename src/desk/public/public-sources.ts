import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { z } from "zod";
import { describeFailure, ToolError } from "../../tools/tool.ts";
import { type DeskDatabase, readCache, writeCache } from "../daemon/database.ts";
import { current, minutesSince, type Observed, type Reason, stale, unavailable } from "../quality.ts";
import { download, type Fetch } from "./download.ts";

/** Something published on the open web. */
export interface Source<Value> {
  id: string;
  url: string;
  refreshMinutes: number;
  staleMinutes: number;
  /** The publisher turns away programs that do not say whom to write to. No other is told. */
  wantsContact?: boolean;
  /** Holds for what is downloaded, and again for what is restored from the cache. */
  schema: z.ZodType<Value>;
  load(get: (url: string) => Promise<string>, now: Date): Promise<unknown>;
}

export interface Published<Value> extends Observed<Value> {
  /** How the latest attempt failed, whatever the age of the value. */
  failure: Reason | null;
}

interface Entry<Value> {
  url: string;
  attempted_at: string;
  failure: Reason | null;
  good: { retrieved_at: string; value: Value } | null;
}

export interface PublicSourcesOptions {
  database: DeskDatabase;
  /** Gives nothing while public sources are switched off. */
  fetch(): Fetch | null;
  contact(): string | undefined;
  now(): Date;
  settleMs: number;
  signal: AbortSignal;
}

const RETRY_MINUTES = 5;
const SWITCHED_OFF = { code: "public_sources_off", message: "Public sources are switched off." };
const GIVE_CONTACT = " It asks programs for a contact: run `canary config set contact EMAIL`.";
const PENDING = { code: "pending", message: "The first download has not finished." };

/** Downloads sources when they are due, and keeps the last good value of each through failures and restarts. */
export class PublicSources {
  readonly #options: PublicSourcesOptions;
  readonly #entries = new Map<string, Entry<unknown> | undefined>();
  readonly #refreshing = new Map<string, Promise<void>>();
  readonly #queue = new PQueue({ concurrency: 4 });

  constructor(options: PublicSourcesOptions) {
    this.#options = options;
  }

  get isRefreshing(): boolean {
    return this.#refreshing.size > 0;
  }

  refreshIfDue<Value>(source: Source<Value>): Promise<void> {
    const running =
      this.#refreshing.get(source.id) ?? this.#refresh(source).finally(() => this.#refreshing.delete(source.id));
    this.#refreshing.set(source.id, running);
    return running;
  }

  /** Never fetches. With nothing current to give, it waits a moment for a download that is under way. */
  async read<Value>(source: Source<Value>): Promise<Published<Value>> {
    const known = this.#observed(source, await this.#entry(source));
    const running = this.#refreshing.get(source.id);
    if (!running || known.quality.freshness === "current") return known;
    await Promise.race([running, sleep(this.#options.settleMs, null, { ref: false })]);
    return this.#observed(source, await this.#entry(source));
  }

  #observed<Value>({ url, staleMinutes }: Source<Value>, entry: Entry<Value> | undefined): Published<Value> {
    const { hostname } = new URL(url);
    const failure = this.#options.fetch() ? (entry?.failure ?? null) : SWITCHED_OFF;
    if (!entry?.good) return { ...unavailable(hostname, failure ?? PENDING), failure };
    const { retrieved_at, value } = entry.good;
    const quality = current(hostname, retrieved_at);
    if (minutesSince(retrieved_at, this.#options.now()) < staleMinutes) return { value, quality, failure };
    const overdue = { code: "source_stale", message: `${hostname} was last read at ${retrieved_at}.` };
    return { value, quality: stale(quality, failure ?? overdue), failure };
  }

  async #refresh<Value>(source: Source<Value>): Promise<void> {
    const { database, now, signal } = this.#options;
    const fetch = this.#options.fetch();
    const before = await this.#entry(source);
    const pause = before?.failure ? Math.max(RETRY_MINUTES, source.refreshMinutes / 12) : source.refreshMinutes;
    if (!fetch || minutesSince(before?.attempted_at ?? null, now()) < pause) return;
    const entry: Entry<Value> = {
      url: source.url,
      attempted_at: now().toISOString(),
      failure: null,
      good: before?.good ?? null,
    };
    const contact = source.wantsContact ? this.#options.contact() : undefined;
    try {
      const loaded = await this.#queue.add(() =>
        source.load((url) => download(fetch, url, { signal, contact }), now()),
      );
      entry.good = { retrieved_at: now().toISOString(), value: source.schema.parse(loaded) };
    } catch (error) {
      const unreadable = { code: "source_unreadable", message: `${new URL(source.url).hostname} sent nothing usable.` };
      entry.failure = error instanceof ToolError ? describeFailure(error) : unreadable;
      if (source.wantsContact && !contact && entry.failure.code === "http_403") entry.failure.message += GIVE_CONTACT;
    }
    if (signal.aborted) return;
    this.#entries.set(source.id, entry);
    await writeCache(database, `source ${source.id}`, entry);
  }

  async #entry<Value>({ id, url, schema }: Source<Value>): Promise<Entry<Value> | undefined> {
    if (!this.#entries.has(id)) {
      const past = z.iso.datetime().refine((time) => new Date(time) <= this.#options.now());
      const stored = z.object({
        url: z.literal(url),
        attempted_at: past,
        failure: z.object({ code: z.string(), message: z.string() }).nullable(),
        good: z.object({ retrieved_at: past, value: schema }).nullable(),
      });
      const restored = await readCache(this.#options.database, `source ${id}`, stored);
      if (!this.#entries.has(id)) this.#entries.set(id, restored as Entry<Value> | undefined);
    }
    return this.#entries.get(id) as Entry<Value> | undefined;
  }
}
