import { api, untilAnswered } from "../../client/index.ts";
import { Meter } from "../../core/meter.ts";
import type { Log } from "../../local/log.ts";
import { SpendingLedger } from "../../local/spending.ts";
import type { Turn } from "../../protocol/host.ts";
import type { AgentLink } from "../link.ts";
import type { HostOptions } from "./options.ts";
import { isFromOwner } from "./turn-scope.ts";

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

  get isLimited(): boolean {
    return this.#ledger.isLimited;
  }

  meterFor(turn: Turn): Meter {
    const failed = (err: unknown): void => this.#log.error({ err }, "A turn's cost could not be counted");
    return new Meter(this.#ledger, { kind: "turn", workId: turn.id, guestId: this.#guestOf(turn) }, failed);
  }

  /** After a turn that was charged: tells its room if that reached a limit, and the hub what was spent. */
  async announce(turn: Turn): Promise<void> {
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
