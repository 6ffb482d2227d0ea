import { ToolError } from "../../tools/tool.ts";
import { current, lastGood, type Observed, partial } from "../quality.ts";
import type { Holding, Pnl } from "./account-feed.ts";
import { type Balances, balancesFrom, requestSummary } from "./account-values.ts";
import type { Gateway, Scope } from "./gateway.ts";

export interface AccountState extends Balances {
  scope: Scope;
  pnl: Pnl | null;
  holdings: (Holding & { pnl: Pnl | null })[];
  /** False when positions are known to be missing from `holdings`. */
  hasAllHoldings: boolean;
}

const SOURCE = "gateway";

/** Reads the account afresh each time. When that fails, gives the last reading of the same account, marked stale. */
export class AccountReader {
  readonly #gateway: Gateway;
  readonly #now: () => Date;
  #last: Observed<AccountState> | undefined;
  #reading: Promise<Observed<AccountState>> | undefined;

  constructor(gateway: Gateway, now: () => Date) {
    this.#gateway = gateway;
    this.#now = now;
  }

  /** Callers at the same moment share one request: the gateway allows only two summaries at once. */
  read(): Promise<Observed<AccountState>> {
    this.#reading ??= this.#fetch()
      .then((observed) => (this.#last = observed))
      .catch((error: unknown) => {
        const isSameAccount = this.#last?.value?.scope.account === this.#gateway.scope?.account;
        return lastGood(isSameAccount ? this.#last : undefined, SOURCE, error);
      })
      .finally(() => (this.#reading = undefined));
    return this.#reading;
  }

  async #fetch(): Promise<Observed<AccountState>> {
    const { link, feed, scope } = await this.#gateway.account();
    const [summary] = await Promise.all([requestSummary(link, scope.account), feed.ready()]);
    // The gateway answers from its own cache, so the reply does not show that the upstream was there.
    if (this.#gateway.problem) throw this.#gateway.problem;
    if (feed.isResetting) throw new ToolError("account_resetting", "The broker's servers are resetting this account.");

    const balances = balancesFrom([...feed.values.values(), ...summary]);
    const holdings = [...feed.holdings.values()].map((row) => ({
      ...row,
      pnl: feed.positionPnl.get(row.con_id) ?? null,
    }));
    const isWronglyEmpty = holdings.length === 0 && balances.totals.gross_position_value !== 0;
    const hasAllHoldings = !feed.hasLostRows && !isWronglyEmpty;
    if (!hasAllHoldings) this.#gateway.resubscribe();

    const quality = current(SOURCE, this.#now().toISOString());
    const noTotal = { code: "account_incomplete", message: "The gateway sent no net liquidation value." };
    return {
      value: { ...balances, scope, pnl: feed.pnl, holdings, hasAllHoldings },
      quality: balances.totals.net_liquidation === null ? partial(quality, noTotal) : quality,
    };
  }
}
