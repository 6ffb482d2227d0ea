import type { BarSizeSetting } from "@stoqey/ib";
import PQueue from "p-queue";
import { z } from "zod";
import type { IsoDate } from "../../calendar/dates.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Maybe } from "../numbers.ts";
import { current, lastGood, minutesSince, type Observed } from "../quality.ts";
import { contractFor, type Target, targetKey } from "./contracts.ts";
import { FRAME } from "./events.ts";
import type { Gateway } from "./gateway.ts";
import type { Link } from "./link.ts";
import { sentPrice } from "./values.ts";

export interface Bar {
  date: IsoDate;
  open: number;
  high: number;
  low: number;
  close: number;
  volume: Maybe;
}

export interface ReadOptions {
  /** How long an earlier reading still serves. */
  reuseMinutes?: number;
  /** How many of the pacing limit's requests to leave for more pressing reads. */
  reserve?: number;
}

const BUDGET = { requests: 60, minutes: 10 };
const MAX_SERIES_KEPT = 200;
const SOURCE = "gateway";

const price = z.number().positive();
const soundBars: z.ZodType<Bar[]> = z
  .array(z.object({ date: z.iso.date(), open: price, high: price, low: price, close: price, volume: price.nullable() }))
  .min(1)
  .refine((bars) => bars.every((bar, index) => bar.high >= bar.low && bar.date > (bars[index - 1]?.date ?? "")));

/** Daily bars, four requests at a time and within the broker's pacing limit. */
export class History {
  readonly #gateway: Gateway;
  readonly #now: () => Date;
  readonly #queue = new PQueue({ concurrency: 4 });
  readonly #last = new Map<string, Observed<Bar[]>>();
  readonly #reading = new Map<string, Promise<Observed<Bar[]>>>();
  #requestTimes: string[] = [];

  constructor(gateway: Gateway, now: () => Date) {
    this.#gateway = gateway;
    this.#now = now;
  }

  get #budgetLeft(): number {
    this.#requestTimes = this.#requestTimes.filter((time) => minutesSince(time, this.#now()) < BUDGET.minutes);
    return BUDGET.requests - this.#requestTimes.length;
  }

  /** At least `days` calendar days of bars, oldest first. While the market is open the last is unfinished. */
  async read(target: Target, days: number, options: ReadOptions = {}): Promise<Observed<Bar[]>> {
    const { reuseMinutes = BUDGET.minutes, reserve = 0 } = options;
    // The gateway takes a span of more than a year only in years.
    const years = Math.ceil(days / 365);
    const key = `${targetKey(target)}|${years}`;
    const last = this.#last.get(key);
    try {
      const link = await this.#gateway.market();
      if (last && minutesSince(last.quality.as_of, this.#now()) < reuseMinutes) return last;
      const reading =
        this.#reading.get(key) ??
        this.#fetch(link, target, years, key, reserve).finally(() => this.#reading.delete(key));
      this.#reading.set(key, reading);
      return await reading;
    } catch (error) {
      return lastGood(last, SOURCE, error);
    }
  }

  async #fetch(link: Link, target: Target, years: number, key: string, reserve: number): Promise<Observed<Bar[]>> {
    if (this.#budgetLeft <= reserve) {
      const limit = `${BUDGET.requests} history requests in ${BUDGET.minutes} minutes`;
      throw new ToolError("history_paced", `The broker allows ${limit}, and they are used. Ask again later.`);
    }
    this.#requestTimes.push(this.#now().toISOString());
    const bars = await this.#queue.add(() => requestBars(link, target, years), { throwOnTimeout: true });
    const observed = { value: bars, quality: current(SOURCE, this.#now().toISOString()) };
    this.#last.delete(key);
    this.#last.set(key, observed);
    for (const oldest of [...this.#last.keys()].slice(0, -MAX_SERIES_KEPT)) this.#last.delete(oldest);
    return observed;
  }
}

/** All of the reply or none of it: a series cut short would pass for a young stock's. */
function requestBars(link: Link, target: Target, years: number): Promise<Bar[]> {
  const rows: unknown[] = [];
  let isFinished = false;
  const unreadable = (): Error =>
    new ToolError("history_unreadable", `The gateway's history for ${target.symbol} was empty or could not be read.`);
  return link.request({
    what: `the history of ${target.symbol}`,
    timeoutMs: link.pace.historyMs,
    send({ id, on, resolve, reject }) {
      on(
        "undecodable",
        ([type, requestId]) => type === FRAME.history && requestId === String(id) && reject(unreadable()),
      );
      on("historicalData", (requestId, day, open, high, low, close, volume) => {
        if (requestId !== id) return;
        isFinished = day.startsWith("finished");
        const date = day.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
        if (!isFinished) return void rows.push({ date, open, high, low, close, volume: sentPrice(volume) });
        const bars = soundBars.safeParse(rows);
        return bars.success ? resolve(bars.data) : reject(unreadable());
      });
      const kind = target.secType === "CASH" ? "MIDPOINT" : "TRADES";
      link.api.reqHistoricalData(
        id,
        contractFor(target),
        "",
        `${years} Y`,
        "1 day" as BarSizeSetting,
        kind,
        1,
        1,
        false,
      );
    },
    cancel: (id) => isFinished || link.api.cancelHistoricalData(id),
  });
}
