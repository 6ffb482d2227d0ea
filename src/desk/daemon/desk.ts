import type { Log } from "../../local/log.ts";
import type { KnownStage } from "../analysis/rules/rulebook.ts";
import { AccountReader } from "../broker/account-reader.ts";
import { Gateway } from "../broker/gateway.ts";
import { History } from "../broker/history.ts";
import { Quotes } from "../broker/quotes.ts";
import { type Config, readConfig } from "../config/config.ts";
import type { Policy } from "../config/default-policy.ts";
import { gatewaySettings } from "../config/gateway-settings.ts";
import { policyWith } from "../config/policy.ts";
import { OrderWatcher } from "../orders/order-watcher.ts";
import { PACE, type Pace } from "../pace.ts";
import type { DeskPaths } from "../paths.ts";
import type { Fetch } from "../public/download.ts";
import { PublicSources } from "../public/public-sources.ts";
import type { FlexCredentials } from "../reporting/flex-service.ts";
import { FlexSync } from "../reporting/flex-sync.ts";
import { type DeskDatabase, openDeskDatabase } from "./database.ts";

export interface DeskOptions {
  paths: DeskPaths;
  env: NodeJS.ProcessEnv;
  log: Log;
  /** With none, neither public sources nor Flex are read. */
  fetch: Fetch | null;
  /** Settings that win over the file's. */
  fixed?: Partial<Config>;
  /** Which state of which file the demo was started with. */
  demoBook?: string;
  pace?: Partial<Pace>;
  now?(): Date;
}

/** What the daemon holds, and every answer is worked out from. */
export class Desk {
  readonly options: DeskOptions;
  readonly now: () => Date;
  readonly pace: Pace;
  readonly startedAt: Date;
  readonly database: DeskDatabase;
  readonly gateway: Gateway;
  readonly account: AccountReader;
  readonly quotes: Quotes;
  readonly history: History;
  readonly orders: OrderWatcher;
  readonly published: PublicSources;
  readonly flex: FlexSync;
  config: Config;
  policy: Policy;
  lastStage: KnownStage | null = null;
  readonly #stopping = new AbortController();

  static async open(options: DeskOptions): Promise<Desk> {
    const config = await settingsFrom(options);
    return new Desk(options, config, await openDeskDatabase(options.paths.database));
  }

  private constructor(options: DeskOptions, config: Config, database: DeskDatabase) {
    const { env, log, fetch, now = (): Date => new Date() } = options;
    const { signal } = this.#stopping;
    const pace = { ...PACE, ...options.pace };
    this.options = options;
    this.now = now;
    this.pace = pace;
    this.startedAt = now();
    this.database = database;
    this.config = config;
    this.policy = policyWith(config.policy);
    this.gateway = new Gateway({
      settings: gatewaySettings(config, env),
      pace,
      now,
      onChange: (message) => log.info(message),
    });
    this.account = new AccountReader(this.gateway, now);
    this.quotes = new Quotes(this.gateway, now);
    this.history = new History(this.gateway, now);
    this.orders = new OrderWatcher(this.gateway, database, now);
    const publicFetch = (): Fetch | null => (this.policy.features.public_sources ? fetch : null);
    this.published = new PublicSources({
      database,
      fetch: publicFetch,
      contact: () => this.config.contact,
      now,
      settleMs: pace.settleMs,
      signal,
    });
    this.flex = new FlexSync({ database, fetch, pace, now, signal });
  }

  get flexCredentials(): FlexCredentials | null {
    const { flex_token: token, flex_query: query } = this.config;
    return token && query ? { token, query } : null;
  }

  get isClosed(): boolean {
    return this.#stopping.signal.aborted;
  }

  /** Takes up what the owner has changed, so that no change needs a restart. */
  async reload(): Promise<void> {
    this.config = await settingsFrom(this.options);
    this.policy = policyWith(this.config.policy);
    await this.gateway.configure(gatewaySettings(this.config, this.options.env));
  }

  /** For work that nobody waits on. A failure is logged. */
  inBackground(work: Promise<unknown>): void {
    work.catch((err: unknown) => this.isClosed || this.options.log.warn({ err }, "Background work failed."));
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    this.gateway.close();
    await this.database.close();
  }
}

async function settingsFrom({ paths, fixed }: DeskOptions): Promise<Config> {
  return { ...(await readConfig(paths.config)), ...fixed };
}
