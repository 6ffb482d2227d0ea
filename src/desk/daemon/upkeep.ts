import { recordVerdicts } from "../answers/verdicts.ts";
import { FEEDS } from "../macro/feeds.ts";
import { SERIES_SOURCES } from "../public/series-sources.ts";
import { minutesSince } from "../quality.ts";
import { collectCloses } from "../reporting/edge/closes.ts";
import { storedExtents, storedRecord } from "../reporting/statement-store.ts";
import type { Desk } from "./desk.ts";

const HOURLY = 60;

/** What the daemon does unasked: the order journal, public sources, Flex, Edge's closes and the day's verdicts. */
export class Upkeep {
  readonly #desk: Desk;
  readonly #timer: NodeJS.Timeout;
  #closes = { statements: 0, at: null as string | null };
  #verdictsAt: string | null = null;
  #isCollecting = false;

  constructor(desk: Desk) {
    this.#desk = desk;
    this.#timer = setInterval(() => desk.inBackground(this.#turn()), desk.pace.upkeepMs);
    this.fetchWhatIsDue();
    desk.inBackground(desk.orders.look());
  }

  fetchWhatIsDue(): void {
    const desk = this.#desk;
    for (const source of Object.values(SERIES_SOURCES)) desk.inBackground(desk.published.refreshIfDue(source));
    for (const feed of FEEDS) desk.inBackground(desk.published.refreshIfDue(feed));
    if (desk.flexCredentials) desk.inBackground(desk.flex.catchUp(desk.flexCredentials));
  }

  /** Runs when statements have come, and hourly for the closes since. */
  async collectCloses(): Promise<void> {
    const { database, gateway, history, now } = this.#desk;
    await gateway.reach();
    const statements = (await storedExtents(database)).length;
    const isDue = statements !== this.#closes.statements || minutesSince(this.#closes.at, now()) >= HOURLY;
    if (!isDue || this.#isCollecting || gateway.problem || !gateway.scope) return;
    this.#isCollecting = true;
    try {
      const record = await storedRecord(database, gateway.scope.account);
      if (await collectCloses(database, history, record, now())) this.#closes = { statements, at: now().toISOString() };
    } finally {
      this.#isCollecting = false;
    }
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  async #turn(): Promise<void> {
    const desk = this.#desk;
    await desk.reload();
    this.fetchWhatIsDue();
    await desk.orders.look();
    await this.collectCloses();
    if (desk.gateway.problem || minutesSince(this.#verdictsAt, desk.now()) < HOURLY) return;
    this.#verdictsAt = desk.now().toISOString();
    await recordVerdicts(desk);
  }
}
