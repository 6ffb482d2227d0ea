import { type Command, InvalidArgumentError } from "commander";
import type { DailyLimits } from "../local/spending.ts";

export interface SpendingFlags {
  dailyLimit?: number;
  dailyLimitPerPerson?: number;
}

/** The flags that `host`, `up` and `worker` share. */
export function withSpendingOptions(command: Command): Command {
  return command
    .option("--daily-limit <dollars>", "start no more work once today's estimated cost reaches this", dollars)
    .option("--daily-limit-per-person <dollars>", "the same, for each person other than you", dollars);
}

export function dailyLimits(flags: SpendingFlags): DailyLimits {
  return { totalUsd: flags.dailyLimit ?? null, perPersonUsd: flags.dailyLimitPerPerson ?? null };
}

function dollars(text: string): number {
  const amount = /^\$?(\d{1,6}(?:\.\d*)?|\.\d+)\s*(?:usd)?$/i.exec(text.trim())?.[1];
  if (amount) return Number(amount);
  throw new InvalidArgumentError("Use an amount in US dollars, such as 20 or 2.50, with a point and no comma.");
}
