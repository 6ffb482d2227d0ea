import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import { withFileLock } from "./file-lock.ts";
import { formatVersion, readJsonFile, writeJsonFile } from "./json-file.ts";

const REPORT_BATCH = 200;

const charge = z.object({
  clientId: z.string(),
  kind: z.enum(["turn", "task"]),
  workId: z.string(),
  usd: z.number(),
  at: z.string(),
});
type Charge = z.infer<typeof charge>;

const ledgerFile = z.object({
  version: formatVersion(1),
  /** The date, by this machine's clock and time zone, that the totals are for. */
  day: z.string(),
  totalUsd: z.number(),
  usdByPerson: z.record(z.string(), z.number()),
  unreported: z.array(charge),
});
type LedgerFile = z.infer<typeof ledgerFile>;

/** Null is no limit. `perPersonUsd` is for each person other than the owner. */
export interface DailyLimits {
  totalUsd: number | null;
  perPersonUsd: number | null;
}

export interface Allowance {
  /** Infinity with no limit. */
  leftUsd: number;
  /** Once nothing is left: which limit was reached, as a sentence for people. */
  reached?: string;
}

/** What one host or worker has spent today, on disk, so that its limits hold across a restart and without the hub. */
export class SpendingLedger {
  readonly limits: DailyLimits & { timeZone: string };
  readonly #path: string;

  /** Processes that give the same `name` share one count. */
  constructor(home: string, name: string, limits: DailyLimits) {
    this.#path = join(home, "spending", `${encodeURIComponent(name)}.json`);
    this.limits = { ...limits, timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone };
  }

  get isLimited(): boolean {
    return this.limits.totalUsd !== null || this.limits.perPersonUsd !== null;
  }

  /** What may still be spent today. `guestId` is whoever asks, unless that is the owner. */
  async allowance(guestId?: string): Promise<Allowance> {
    const { totalUsd, perPersonUsd, timeZone } = this.limits;
    if (!this.isLimited) return { leftUsd: Infinity };
    const spent = await this.#read();
    const inAll = (totalUsd ?? Infinity) - spent.totalUsd;
    const forGuest = guestId ? (perPersonUsd ?? Infinity) - (spent.usdByPerson[guestId] ?? 0) : Infinity;
    const leftUsd = Math.max(0, Math.min(inAll, forGuest));
    if (leftUsd > 0) return { leftUsd };
    const limit = inAll <= 0 ? dollars(totalUsd ?? 0) : `${dollars(perPersonUsd ?? 0)} for each person`;
    return {
      leftUsd,
      reached: `The daily spending limit of ${limit} is reached. It resets at midnight, ${timeZone} time.`,
    };
  }

  /** Adds to today's count. `usd` is what was spent since the last call, not a running total. */
  async record({ guestId, ...work }: Pick<Charge, "kind" | "workId" | "usd"> & { guestId?: string }): Promise<void> {
    if (!(work.usd > 0)) return;
    await this.#change((ledger) => {
      ledger.totalUsd += work.usd;
      if (guestId) ledger.usdByPerson[guestId] = (ledger.usdByPerson[guestId] ?? 0) + work.usd;
      ledger.unreported.push({ ...work, clientId: randomUUID(), at: new Date().toISOString() });
    });
  }

  /** Hands over the charges that the hub does not have yet. If `send` throws, so does this, and they are kept. */
  async report(send: (charges: Charge[]) => Promise<unknown>): Promise<void> {
    for (let left = (await this.#read()).unreported; left.length > 0; left = left.slice(REPORT_BATCH)) {
      const batch = left.slice(0, REPORT_BATCH);
      await send(batch);
      const sent = new Set(batch.map(({ clientId }) => clientId));
      await this.#change((ledger) => {
        ledger.unreported = ledger.unreported.filter(({ clientId }) => !sent.has(clientId));
      });
    }
  }

  async #read(): Promise<LedgerFile> {
    const stored = await readJsonFile(this.#path, ledgerFile);
    const day = localDate(new Date());
    if (stored?.day === day) return stored;
    return { version: 1, day, totalUsd: 0, usdByPerson: {}, unreported: stored?.unreported ?? [] };
  }

  #change(edit: (ledger: LedgerFile) => void): Promise<void> {
    return withFileLock(this.#path, async () => {
      const ledger = await this.#read();
      edit(ledger);
      await writeJsonFile(this.#path, ledger);
    });
  }
}

function localDate(instant: Date): string {
  return new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function dollars(usd: number): string {
  return usd.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 6 });
}
