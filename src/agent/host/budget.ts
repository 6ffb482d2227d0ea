import { api, untilAnswered } from "../../client/index.ts";
import type { Log } from "../../local/log.ts";
import { SpendingLedger } from "../../local/spending.ts";
import type { Turn } from "../../protocol/host.ts";
import type { Session } from "../../runtime/session.ts";
import type { AgentLink } from "../link.ts";
import { TurnProblem } from "./notices.ts";
import type { HostOptions } from "./options.ts";
import { isFromOwner } from "./turn-people.ts";

const LOOK_AT_COST_MS = 2_000;
const RAN_OUT = "Stopped, since this turn has used up what is left to spend today.";

/** A host's daily limits, turn by turn. The count is on this machine, and the hub is only told. */
export class Budget {
  readonly #link: AgentLink;
  readonly #ledger: SpendingLedger;
  readonly #log: Log;

  constructor(link: AgentLink, { home, dailyLimits, log }: HostOptions) {
    this.#link = link;
    this.#ledger = new SpendingLedger(home, link.agent.id, dailyLimits);
    this.#log = log;
  }

  async showLimits(signal: AbortSignal | undefined): Promise<void> {
    const body = { name: "host", ...this.#ledger.limits };
    await untilAnswered(() => this.#link.hub.call(api.showDailyLimits, { body }), signal);
  }

  /** What the turn may spend. Throws if that is nothing. */
  async admit(turn: Turn): Promise<number> {
    const { leftUsd, reached } = await this.#ledger.allowance(this.#guestOf(turn));
    if (reached) throw new TurnProblem(`${reached} This did not run.`);
    return leftUsd;
  }

  /** Gives a function to call after each tool call. A moment later it asks what the turn has cost, and ends a runaway. */
  meter(session: Session, leftUsd: number, stop: (reason: string) => void): () => void {
    let pending = false;
    const look = async (): Promise<void> => {
      pending = false;
      if ((await session.turnCostUsd()) >= leftUsd) stop(RAN_OUT);
    };
    return () => {
      if (pending || leftUsd === Infinity) return;
      pending = true;
      setTimeout(look, LOOK_AT_COST_MS).unref();
    };
  }

  /** Never rejects: an answer is not lost over its price. */
  async charge(turn: Turn, usd: number): Promise<void> {
    await this.#ledger
      .record({ kind: "turn", workId: turn.id, usd, guestId: this.#guestOf(turn) })
      .catch((err: unknown) => this.#log.error({ err }, "A turn's cost could not be counted"));
  }

  /** After a turn that was charged: tells its room if that reached a limit, and the hub what was spent. */
  async settle(turn: Turn): Promise<void> {
    const { reached } = await this.#ledger.allowance(this.#guestOf(turn));
    await Promise.all([this.report(), reached && this.#link.notify(turn.message, reached)]);
  }

  report(): Promise<void> {
    return this.#ledger.report((charges) => this.#link.hub.call(api.reportCharges, { body: { charges } }));
  }

  #guestOf(turn: Turn): string | undefined {
    return isFromOwner(turn, this.#link.agent) ? undefined : turn.message.author.id;
  }
}
