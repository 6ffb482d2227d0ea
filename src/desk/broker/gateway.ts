import { isDeepStrictEqual } from "node:util";
import { describeFailure, ToolError } from "../../tools/tool.ts";
import type { Endpoint, GatewaySettings } from "../config/gateway-settings.ts";
import type { Pace } from "../pace.ts";
import type { Reason } from "../quality.ts";
import { AccountFeed } from "./account-feed.ts";
import { Link } from "./link.ts";
import { type Farm, farmFrom, NOTICE } from "./notices.ts";

/** One account in one mode. Nothing is ever added up across two. */
export interface Scope {
  account: string;
  mode: "paper" | "live";
}

export interface GatewayOptions {
  settings: GatewaySettings;
  pace: Pace;
  now(): Date;
  onChange(message: string): void;
}

const FROZEN = 2;
const DELAYED_FROZEN = 4;

/** Keeps one connection up: finds the gateway, picks the account, and does both again after every drop. */
export class Gateway {
  settings: GatewaySettings;
  link: Link | null = null;
  /** The account last chosen. It outlives a drop, so that what was read before keeps its owner. */
  scope: Scope | null;
  lastError: Reason | null = null;
  readonly farms = new Map<string, Farm>();
  readonly #options: GatewayOptions;
  #feed: AccountFeed | ToolError | null = null;
  #attempt: Promise<void> | undefined;
  #opening: Link | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** The code of the notice that reported an outage, until it ends. */
  #outage: number | null = null;
  #failures = 0;
  #isClosed = false;

  constructor(options: GatewayOptions) {
    this.#options = options;
    this.settings = options.settings;
    this.scope = scopeOf(options.settings.account);
  }

  get isUpstreamLost(): boolean {
    return this.#outage !== null;
  }

  /** Why account data cannot be read now, if it cannot. */
  get problem(): ToolError | null {
    if (!this.link) {
      const { code, message } = this.lastError ?? { code: "gateway_unavailable", message: "Not connected yet." };
      return new ToolError(code, message);
    }
    if (this.isUpstreamLost) return upstreamLost();
    return this.#feed instanceof ToolError ? this.#feed : null;
  }

  /** A read tries at once and does not wait for the next retry, unless trying would only wait out the same silence. */
  async reach(): Promise<void> {
    if (this.lastError?.code !== "gateway_silent") await this.connect();
  }

  /** The connection, for market data. */
  async market(): Promise<Link> {
    await this.reach();
    if (!this.link || this.isUpstreamLost) throw this.problem;
    return this.link;
  }

  async account(): Promise<{ link: Link; feed: AccountFeed; scope: Scope }> {
    const link = await this.market();
    if (!(this.#feed instanceof AccountFeed) || !this.scope) throw this.problem;
    return { link, feed: this.#feed, scope: this.scope };
  }

  /** Never rejects: a failure is kept in `lastError`, and tried again later. */
  async connect(): Promise<void> {
    if (this.link || this.#isClosed) return;
    this.#attempt ??= this.#tryCandidates().finally(() => (this.#attempt = undefined));
    await this.#attempt;
  }

  async configure(settings: GatewaySettings): Promise<void> {
    if (isDeepStrictEqual(settings, this.settings)) return;
    await this.#attempt;
    this.link?.close();
    this.settings = settings;
    this.scope = scopeOf(settings.account);
    this.lastError = null;
  }

  /** Subscribes afresh, for when the gateway has forgotten the subscriptions or a row was lost. */
  resubscribe(): void {
    if (!this.link) return;
    // Together these ask for the best there is: live, else the last live, else delayed.
    this.link.api.reqMarketDataType(FROZEN);
    this.link.api.reqMarketDataType(DELAYED_FROZEN);
    if (this.#feed instanceof AccountFeed) this.#feed.stop();
    const account = chooseAccount(this.settings.account, this.link.accounts);
    this.scope = scopeOf(account instanceof ToolError ? this.settings.account : account);
    this.#feed = account instanceof ToolError ? account : new AccountFeed(this.link, account, this.#options.now);
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#opening?.close();
    this.link?.close();
  }

  async #tryCandidates(): Promise<void> {
    const failures: Reason[] = [];
    for (const endpoint of this.settings.candidates) {
      if (this.#isClosed) return;
      const failure = await this.#open(endpoint).then(() => null, describeFailure);
      if (!failure) return;
      failures.push(failure);
      // The first gateway that is there wins. Moving on could silently swap a live account for a paper one.
      if (failure.code !== "gateway_unavailable") break;
    }
    const last = failures.at(-1);
    const isSpecific = last && (last.code !== "gateway_unavailable" || failures.length === 1);
    this.#retryLater(isSpecific ? last : noneFound(this.settings.candidates));
  }

  async #open(endpoint: Endpoint): Promise<void> {
    const link = new Link(endpoint, this.settings.clientId, this.#options.pace);
    this.#opening = link;
    this.#outage = null;
    link.on("info", (message, code) => this.#notice(link, message, code));
    await link.open();
    this.link = link;
    this.lastError = null;
    this.#failures = 0;
    clearTimeout(this.#timer);
    const heartbeat = setInterval(() => this.#checkPulse(link), this.#options.pace.heartbeatMs);
    link.on("disconnected", () => {
      clearInterval(heartbeat);
      this.link = this.#feed = null;
      this.farms.clear();
      this.#retryLater({ code: "gateway_disconnected", message: "The connection to the gateway ended." });
    });
    this.resubscribe();
    this.#options.onChange(`Connected to the gateway at ${endpoint.host}:${endpoint.port}.`);
  }

  #notice(link: Link, message: string, code: number): void {
    const farm = farmFrom(message, code);
    if (farm) this.farms.set(`${farm.kind} ${farm.name}`, farm);
    if (code === NOTICE.upstreamLost) this.#outage = code;
    if (code === NOTICE.upstreamBroken) this.#outage ??= code;
    // No notice is promised after 2110, so a farm that comes back ends that outage too.
    const isFarmBack = this.#outage === NOTICE.upstreamBroken && farm?.status === "ok";
    if (code === NOTICE.restoredDataKept || code === NOTICE.restoredDataLost || isFarmBack) this.#outage = null;
    if (code === NOTICE.restoredDataLost) this.resubscribe();
    if (code === NOTICE.portChanged) link.close();
  }

  #checkPulse(link: Link): void {
    link
      .request<void>({
        what: "a heartbeat",
        send({ on, resolve }) {
          on("currentTime", resolve);
          link.api.reqCurrentTime();
        },
      })
      .catch(() => link.close());
  }

  #retryLater(reason: Reason): void {
    if (this.#isClosed) return;
    if (reason.message !== this.lastError?.message) this.#options.onChange(reason.message);
    this.lastError = reason;
    const { firstRetryMs, longestRetryMs } = this.#options.pace;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.connect(), Math.min(firstRetryMs * 2 ** this.#failures++, longestRetryMs));
  }
}

function upstreamLost(): ToolError {
  return new ToolError("upstream_lost", "The gateway has lost its own connection to Interactive Brokers.");
}

/** Paper accounts start with D. */
function scopeOf(account: string | null): Scope | null {
  return account === null ? null : { account, mode: account.startsWith("D") ? "paper" : "live" };
}

function chooseAccount(pinned: string | null, offered: string[]): string | ToolError {
  const account = pinned ?? (offered.length === 1 ? offered[0] : undefined);
  if (account && offered.includes(account)) return account;
  const fix = `This login has ${offered.join(", ")}. Choose with \`canary config set account ID\`.`;
  if (pinned) return new ToolError("gateway_account_mismatch", `The gateway does not offer ${pinned}. ${fix}`);
  return new ToolError("gateway_account_unpinned", `Accounts are never merged. ${fix}`);
}

function noneFound(tried: Endpoint[]): Reason {
  const found =
    tried.length > 0
      ? `No gateway answers on ports ${tried.map(({ port }) => port).join(", ")}. Start IB Gateway or TWS, or name it`
      : "CANARY_OFFLINE is set, so no gateway is looked for. Name one";
  return { code: "gateway_unavailable", message: `${found} with \`canary config set gateway HOST:PORT\`.` };
}
