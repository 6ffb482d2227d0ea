import { describeFailure } from "../../tools/tool.ts";
import type { Gateway } from "../broker/gateway.ts";
import { requestOrderReports } from "../broker/order-reports.ts";
import type { DeskDatabase } from "../daemon/database.ts";
import { current, minutesSince, type Observed, type Quality, type Reason, stale, unavailable } from "../quality.ts";
import { Journal } from "./journal.ts";
import type { JournalOrder } from "./journal-order.ts";

const SOURCE = "order journal";
const CURRENT_MINUTES = 2;

/** Copies the gateway's order lists into the journal of the account in use. */
export class OrderWatcher {
  readonly #gateway: Gateway;
  readonly #database: DeskDatabase;
  readonly #now: () => Date;
  #failure: Reason | null = { code: "pending", message: "The orders have not been read yet." };
  #looking: Promise<void> | undefined;

  constructor(gateway: Gateway, database: DeskDatabase, now: () => Date) {
    this.#gateway = gateway;
    this.#database = database;
    this.#now = now;
  }

  /** Never rejects: a failure shows in `quality`. The lists carry no request id, so only one look runs at a time. */
  look(): Promise<void> {
    this.#looking ??= this.#copyLists()
      .then(() => null, describeFailure)
      .then((failure) => {
        this.#failure = failure;
        this.#looking = undefined;
      });
    return this.#looking;
  }

  /** With the gateway down and no account pinned, it is the only account that the journal has, if there is only one. */
  async journal(): Promise<{ journal: Journal; scope: NonNullable<Gateway["scope"]>; quality: Quality }> {
    const stored = await this.#database.read
      .selectFrom("order_watches")
      .select(["account", "mode"])
      .distinct()
      .execute();
    const scope = this.#gateway.scope ?? (stored.length === 1 && !this.#gateway.link ? stored[0] : undefined);
    if (!scope) throw this.#gateway.problem;
    const journal = new Journal(this.#database, scope);
    return { journal, scope, quality: this.#quality(await journal.lastWatched()) };
  }

  /** The orders that are or may be working, as of the last look. */
  async unresolved(): Promise<Observed<JournalOrder[]>> {
    try {
      const { journal, quality } = await this.journal();
      return { value: quality.as_of === null ? null : await journal.unresolved(), quality };
    } catch (error) {
      return unavailable(SOURCE, describeFailure(error));
    }
  }

  #quality(lastLook: string | null): Quality {
    const overdue = { code: "not_watching", message: "The orders have not been read lately." };
    const problem = this.#gateway.problem ? describeFailure(this.#gateway.problem) : this.#failure;
    if (lastLook === null) return unavailable(SOURCE, problem ?? overdue).quality;
    const reason = problem ?? (minutesSince(lastLook, this.#now()) > CURRENT_MINUTES ? overdue : null);
    return reason ? stale(current(SOURCE, lastLook), reason) : current(SOURCE, lastLook);
  }

  async #copyLists(): Promise<void> {
    const { link, scope } = await this.#gateway.account();
    const reports = await requestOrderReports(link, scope.account);
    if (this.#gateway.problem) throw this.#gateway.problem;
    await new Journal(this.#database, scope).record(reports, this.#now());
  }
}
