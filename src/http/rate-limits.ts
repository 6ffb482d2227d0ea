import type { Pool } from "pg";
import {
  type RateLimiterAbstract,
  RateLimiterMemory,
  RateLimiterPostgres,
  RateLimiterRes,
} from "rate-limiter-flexible";
import { HttpError } from "./http-error.ts";

export interface RateLimit {
  /** What is counted, in the plural: "messages". Limits with one name share one count. */
  name: string;
  count: number;
  seconds: number;
}

export interface RateLimits {
  /** Counts against `key`, and throws a 429 with `Retry-After` past the limit. */
  spend(limit: RateLimit, key: string, cost?: number): Promise<void>;
}

export const noRateLimits: RateLimits = { spend: async () => {} };

/** Counts in memory or, given a pool, in PostgreSQL, where all processes share the count. */
export async function createRateLimits(pool?: Pool): Promise<RateLimits> {
  if (pool) await pool.query(CREATE_COUNTS);
  const limiters = new Map<string, RateLimiterAbstract>();
  return {
    async spend(limit, key, cost = 1) {
      const limiter = limiters.get(limit.name) ?? createLimiter(limit, pool);
      limiters.set(limit.name, limiter);
      await limiter.consume(key, cost).catch((refusal: unknown) => {
        if (!(refusal instanceof RateLimiterRes)) throw refusal;
        const wait = String(Math.max(1, Math.ceil(refusal.msBeforeNext / 1000)));
        const message = `Too many ${limit.name}: the limit is ${limit.count} in ${limit.seconds} s. Try again in ${wait} s.`;
        throw new HttpError(429, "rate_limited", message, { "Retry-After": wait });
      });
    },
  };
}

/** Unlogged, since a count is not worth a disk flush. The lock is for processes that start together. */
const CREATE_COUNTS = `select pg_advisory_xact_lock(hashtext('canon rate counts'));
  create unlogged table if not exists rate_counts
    (key varchar(255) primary key, points integer not null default 0, expire bigint)`;

function createLimiter({ name, count, seconds }: RateLimit, pool?: Pool): RateLimiterAbstract {
  const options = { keyPrefix: name, points: count, duration: seconds };
  if (!pool) return new RateLimiterMemory(options);
  return new RateLimiterPostgres({
    ...options,
    storeClient: pool,
    storeType: "pool",
    tableName: "rate_counts",
    tableCreated: true,
  });
}
