import type { RateLimit } from "../../http/rate-limits.ts";

export interface MirrorLimits {
  /** From one address or, on a hub, one account. */
  requestsPerMinute: number;
  /** From one signing key. */
  documentsPerHour: number;
  tombstonesPerHour: number;
}

export const DEFAULT_LIMITS: MirrorLimits = { requestsPerMinute: 600, documentsPerHour: 100, tombstonesPerHour: 10 };

export type Quotas = Record<"requests" | "documents" | "tombstones", RateLimit>;

export function quotasFor(limits: Partial<MirrorLimits> = {}): Quotas {
  const count = (name: keyof MirrorLimits): number => limits[name] ?? DEFAULT_LIMITS[name];
  return {
    requests: { name: "requests to the mirror", count: count("requestsPerMinute"), seconds: 60 },
    documents: { name: "documents from one key", count: count("documentsPerHour"), seconds: 3600 },
    tombstones: { name: "tombstones from one key", count: count("tombstonesPerHour"), seconds: 3600 },
  };
}
