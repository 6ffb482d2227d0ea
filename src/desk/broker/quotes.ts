import PQueue from "p-queue";
import type { Maybe } from "../numbers.ts";
import { current, lastGood, type Observed } from "../quality.ts";
import { contractFor, isOption, type Target, targetKey } from "./contracts.ts";
import type { Gateway } from "./gateway.ts";
import type { Link } from "./link.ts";
import { sentGreek, sentPrice } from "./values.ts";

const DATA_TYPES = ["live", "frozen", "delayed", "delayed_frozen"] as const;
export type DataType = (typeof DATA_TYPES)[number];

export interface Greeks {
  implied_volatility: Maybe;
  delta: Maybe;
  gamma: Maybe;
  vega: Maybe;
  theta: Maybe;
  underlying_price: Maybe;
}

export interface Quote {
  bid: Maybe;
  ask: Maybe;
  last: Maybe;
  previous_close: Maybe;
  greeks: Greeks | null;
  data_type: DataType;
  /** When it was read. Only a live quote describes that moment. */
  as_of: string;
}

type Field = "bid" | "ask" | "last" | "previous_close" | "greeks";

const PRICE_TICKS: Record<number, Exclude<Field, "greeks">> = {
  ...{ 1: "bid", 2: "ask", 4: "last", 9: "previous_close" },
  ...{ 66: "bid", 67: "ask", 68: "last", 75: "previous_close" },
};
const MODEL_TICKS = [13, 83];
const FIRST_DELAYED_TICK = 66;

/** An account has 100 lines by default, shared with the owner's other programs. */
const LINES = 20;
const REUSE_MS = 5_000;
const SOURCE = "gateway";

export class Quotes {
  /** The kind of data last received. */
  dataType: DataType | null = null;
  readonly #gateway: Gateway;
  readonly #now: () => Date;
  readonly #lines = new PQueue({ concurrency: LINES });
  readonly #last = new Map<string, Observed<Quote>>();
  readonly #reading = new Map<string, Promise<Observed<Quote>>>();

  constructor(gateway: Gateway, now: () => Date) {
    this.#gateway = gateway;
    this.#now = now;
  }

  async read(target: Target, refresh = false): Promise<Observed<Quote>> {
    const key = targetKey(target);
    const last = this.#last.get(key);
    try {
      const link = await this.#gateway.market();
      if (!refresh && last?.value && this.#now().getTime() - Date.parse(last.value.as_of) < REUSE_MS) return last;
      const reading = this.#reading.get(key) ?? this.#fetch(link, target).finally(() => this.#reading.delete(key));
      this.#reading.set(key, reading);
      return await reading;
    } catch (error) {
      return lastGood(last, SOURCE, error);
    }
  }

  async #fetch(link: Link, target: Target): Promise<Observed<Quote>> {
    const ticks = await this.#lines.add(() => requestQuote(link, target), { throwOnTimeout: true });
    const value = { ...ticks, as_of: this.#now().toISOString() };
    const observed = { value, quality: current(SOURCE, value.as_of) };
    this.dataType = value.data_type;
    this.#last.set(targetKey(target), observed);
    return observed;
  }
}

/** Subscribes until the ticks that matter have come, or time is up. A snapshot request could be charged for. */
async function requestQuote(link: Link, target: Target): Promise<Omit<Quote, "as_of">> {
  const quote: Omit<Quote, "as_of"> = {
    bid: null,
    ask: null,
    last: null,
    previous_close: null,
    greeks: null,
    data_type: "live",
  };
  const awaited = new Set(fieldsThatMatter(target));
  try {
    await link.request<void>({
      what: `a quote for ${target.symbol}`,
      timeoutMs: link.pace.settleMs,
      send({ id, on, resolve }) {
        const arrived = (field: Field, tick: number): void => {
          if (tick >= FIRST_DELAYED_TICK && !quote.data_type.startsWith("delayed")) quote.data_type = "delayed";
          awaited.delete(field);
          if (awaited.size === 0) resolve();
        };
        on("marketDataType", (requestId, type) => {
          if (requestId === id) quote.data_type = DATA_TYPES[type - 1] ?? "delayed";
        });
        on("tickPrice", (requestId, tick) => {
          const field = PRICE_TICKS[tick];
          if (requestId !== id || !field) return;
          quote[field] = sentPrice(link.frame[4]);
          arrived(field, tick);
        });
        on("tickOptionComputation", (requestId, tick) => {
          if (requestId !== id || !MODEL_TICKS.includes(tick)) return;
          quote.greeks = greeksFrom(link.frame);
          if (quote.greeks.delta !== null) arrived("greeks", tick);
        });
        link.api.reqMktData(id, contractFor(target), "", false, false);
      },
      cancel: (id) => link.api.cancelMktData(id),
    });
  } catch (error) {
    if ([quote.bid, quote.ask, quote.last, quote.greeks].every((value) => value === null)) throw error;
  }
  return quote;
}

function fieldsThatMatter({ secType }: Target): Field[] {
  if (isOption({ sec_type: secType })) return ["bid", "ask", "greeks"];
  return secType === "IND" ? ["last", "previous_close"] : ["bid", "ask", "last", "previous_close"];
}

function greeksFrom(frame: string[]): Greeks {
  const [volatility, delta, , , gamma, vega, theta, underlying] = frame.slice(-8);
  return {
    implied_volatility: sentPrice(volatility),
    delta: sentGreek(delta),
    gamma: sentGreek(gamma),
    vega: sentGreek(vega),
    theta: sentGreek(theta),
    underlying_price: sentPrice(underlying),
  };
}
