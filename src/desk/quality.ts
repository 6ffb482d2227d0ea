import { describeFailure } from "../tools/tool.ts";

/** Where a value came from, when, and whether it still describes the present. */
export interface Quality {
  source: string;
  availability: "available" | "partial" | "unavailable";
  freshness: "current" | "stale" | "unknown";
  /** When it was observed. Serving it again never moves this. */
  as_of: string | null;
  /** Why it is not available and current. */
  reason: Reason | null;
}

export interface Reason {
  code: string;
  message: string;
}

export interface Observed<Value> {
  value: Value | null;
  quality: Quality;
}

export interface Warning extends Reason {
  scope: string;
  severity: "info" | "warning";
  impact: string;
  action: string;
}

export function current(source: string, asOf: string): Quality {
  return { source, availability: "available", freshness: "current", as_of: asOf, reason: null };
}

export function stale(quality: Quality, reason: Reason): Quality {
  return quality.as_of === null ? quality : { ...quality, freshness: "stale", reason };
}

export function partial(quality: Quality, reason: Reason): Quality {
  return { ...quality, availability: "partial", reason };
}

export function unavailable(source: string, reason: Reason): Observed<never> {
  return { value: null, quality: { source, availability: "unavailable", freshness: "unknown", as_of: null, reason } };
}

/** After a failed read: the earlier value marked stale, or nothing. */
export function lastGood<Value>(earlier: Observed<Value> | undefined, source: string, error: unknown): Observed<Value> {
  const reason = describeFailure(error);
  if (!earlier || earlier.value === null) return unavailable(source, reason);
  return { value: earlier.value, quality: stale(earlier.quality, reason) };
}

/** Whole and current: the only kind of evidence on which a check may pass. */
export function isSound({ availability, freshness }: Quality): boolean {
  return availability === "available" && freshness === "current";
}

export function minutesSince(time: string | null, now: Date): number {
  return time === null ? Infinity : (now.getTime() - Date.parse(time)) / 60_000;
}

/** One warning for each input that is not sound. */
export function warningsAbout(inputs: Record<string, Quality>): Warning[] {
  return Object.entries(inputs)
    .filter(([, quality]) => !isSound(quality))
    .map(([scope, { reason, as_of, freshness }]) => ({
      code: reason?.code ?? "incomplete",
      scope,
      severity: "warning",
      message: reason?.message ?? `The ${scope} data is incomplete.`,
      impact:
        freshness === "stale"
          ? `What depends on it describes ${as_of}, not the present.`
          : "What depends on it is missing or unknown.",
      action: "Check `canary status`, then read again.",
    }));
}
