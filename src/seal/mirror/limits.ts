import type { RateLimit } from "../../http/rate-limits.ts";
import { UsageError } from "../../local/usage-error.ts";

export interface MirrorLimits {
  /** From one address or, on a hub, one account. */
  requestsPerMinute: number;
  /** From one signing key. */
  documentsPerHour: number;
  tombstonesPerHour: number;
}

const DEFAULT_LIMITS: MirrorLimits = { requestsPerMinute: 600, documentsPerHour: 100, tombstonesPerHour: 10 };

const LIMIT_VARIABLES: Record<keyof MirrorLimits, string> = {
  requestsPerMinute: "CANON_SEAL_REQUESTS_PER_MINUTE",
  documentsPerHour: "CANON_SEAL_DOCUMENTS_PER_HOUR",
  tombstonesPerHour: "CANON_SEAL_TOMBSTONES_PER_HOUR",
};

export function limitsFromEnvironment(env: NodeJS.ProcessEnv): Partial<MirrorLimits> {
  const given = Object.entries(LIMIT_VARIABLES).flatMap(([limit, variable]) => {
    const text = env[variable]?.trim();
    if (text && !/^[1-9]\d{0,8}$/.test(text)) throw new UsageError(`${variable} must be a whole number above 0.`);
    return text ? [[limit, Number(text)]] : [];
  });
  return Object.fromEntries(given);
}

export type Quotas = Record<"requests" | "documents" | "tombstones", RateLimit>;

export function quotasFor(limits: Partial<MirrorLimits> = {}): Quotas {
  const count = (name: keyof MirrorLimits): number => limits[name] ?? DEFAULT_LIMITS[name];
  return {
    requests: { name: "requests to the mirror", count: count("requestsPerMinute"), seconds: 60 },
    documents: { name: "documents from one key", count: count("documentsPerHour"), seconds: 3600 },
    tombstones: { name: "tombstones from one key", count: count("tombstonesPerHour"), seconds: 3600 },
  };
}
