import type { Contract } from "@stoqey/ib";
import { type Maybe, product } from "../numbers.ts";
import type { AccountValue } from "./account-values.ts";
import { type Instrument, instrumentFrom } from "./contracts.ts";
import { FRAME } from "./events.ts";
import type { Link } from "./link.ts";
import { NOTICE } from "./notices.ts";
import { sentNumber, sentPrice } from "./values.ts";

/** A position as the gateway reports it. Money is in the contract's currency. */
export interface Holding extends Instrument {
  quantity: number;
  mark: Maybe;
  market_value: Maybe;
  /** For one unit, comparable with `mark`. */
  average_cost: Maybe;
  unrealized_pnl: Maybe;
}

export interface Pnl {
  daily: Maybe;
  unrealized: Maybe;
  realized: Maybe;
  as_of: string;
}

/** One account's standing subscriptions on one connection: its values, its positions and their P&L. */
export class AccountFeed {
  readonly values = new Map<string, AccountValue>();
  readonly holdings = new Map<number, Holding>();
  /** By contract id, in the contract's currency. The account's own is in the base currency. */
  readonly positionPnl = new Map<number, Pnl>();
  pnl: Pnl | null = null;
  /** A position could not be read, or the gateway ended the subscription, so the list cannot be trusted as whole. */
  hasLostRows = false;
  readonly #link: Link;
  readonly #account: string;
  readonly #pnlId: number;
  readonly #pnlRequests = new Map<number, number>();
  readonly #stops: (() => void)[];
  #isDownloaded = false;
  #firstPnl: Promise<void> | undefined;

  constructor(link: Link, account: string, now: () => Date) {
    this.#link = link;
    this.#account = account;
    this.#pnlId = link.nextId();
    const pnlAt = (index: number): Pnl => {
      const [daily = null, unrealized = null, realized = null] = link.frame.slice(index).map(sentNumber);
      return { daily, unrealized, realized, as_of: now().toISOString() };
    };
    this.#stops = [
      link.on("updateAccountValue", (tag, value, currency, owner) => {
        if (owner === account) this.values.set(`${tag} ${currency}`, { tag, value, currency });
      }),
      link.on("updatePortfolio", (contract) => link.frame.at(-1) === account && this.#record(contract)),
      link.on("undecodable", ([type]) => (this.hasLostRows ||= type === FRAME.portfolio)),
      link.on("info", (_, code) => (this.hasLostRows ||= this.#isDownloaded && code === NOTICE.accountUnsubscribed)),
      link.on("accountDownloadEnd", (owner) => (this.#isDownloaded ||= owner === account)),
      link.on("pnl", (id) => {
        if (id === this.#pnlId) this.pnl = pnlAt(2);
      }),
      link.on("pnlSingle", (id) => {
        for (const [conId, requestId] of this.#pnlRequests) if (requestId === id) this.positionPnl.set(conId, pnlAt(3));
      }),
    ];
    link.api.reqAccountUpdates(true, account);
    link.api.reqPnL(this.#pnlId, account, "");
  }

  /** During a server reset the gateway says so, and what it sends meanwhile may be wrong. */
  get isResetting(): boolean {
    return [...this.values.values()].some(({ tag, value }) => /^accountready$/i.test(tag) && value === "false");
  }

  /** Resolves once the whole account has arrived, and P&L has had its chance to. */
  async ready(): Promise<void> {
    if (!this.#isDownloaded) {
      await this.#link.request<void>({
        what: "the list of positions",
        send: ({ on, resolve }) => on("accountDownloadEnd", () => this.#isDownloaded && resolve()),
      });
    }
    this.#firstPnl ??= this.#awaitPnl().catch(() => {});
    await this.#firstPnl;
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    this.#link.api.reqAccountUpdates(false, this.#account);
    this.#link.api.cancelPnL(this.#pnlId);
    for (const id of this.#pnlRequests.values()) this.#link.api.cancelPnLSingle(id);
  }

  #awaitPnl(): Promise<void> {
    return this.#link.request<void>({
      what: "the first P&L",
      // Each position has a request of its own, and they leave at the paced rate.
      timeoutMs: this.#link.pace.settleMs + (1000 * this.holdings.size) / this.#link.pace.messagesPerSecond,
      send: ({ on, resolve }) => {
        const check = (): unknown => this.pnl && this.positionPnl.size >= this.holdings.size && resolve();
        on("pnl", check);
        on("pnlSingle", check);
        check();
      },
    });
  }

  #record(contract: Contract): void {
    const instrument = instrumentFrom(contract);
    const [sentQuantity, price, value, cost, unrealized] = this.#link.frame.slice(-7);
    const quantity = sentNumber(sentQuantity);
    if (quantity === null) this.hasLostRows = true;
    else if (quantity === 0) this.#forget(instrument.con_id);
    else {
      const { con_id, multiplier } = instrument;
      const mark = sentPrice(price);
      this.holdings.set(con_id, {
        ...instrument,
        quantity,
        mark,
        // A position with no price is sent as worth 0.
        market_value: mark === null ? null : sentNumber(value),
        average_cost: product(sentPrice(cost), multiplier && 1 / multiplier),
        unrealized_pnl: mark === null ? null : sentNumber(unrealized),
      });
      if (this.#pnlRequests.has(con_id)) return;
      const id = this.#link.nextId();
      this.#pnlRequests.set(con_id, id);
      this.#link.api.reqPnLSingle(id, this.#account, "", con_id);
    }
  }

  #forget(conId: number): void {
    const id = this.#pnlRequests.get(conId);
    if (id !== undefined) this.#link.api.cancelPnLSingle(id);
    for (const map of [this.holdings, this.positionPnl, this.#pnlRequests]) map.delete(conId);
  }
}
