import type { AccountState } from "../broker/account-reader.ts";
import type { Scope } from "../broker/gateway.ts";
import type { Quality, Warning } from "../quality.ts";

/** What every result may carry. The daemon adds `as_of`, the time of the answer. */
export interface Answer {
  warning_details?: Warning[];
}

/** Whose figures these are, and how far they can be trusted. */
export interface Authority extends Quality {
  scope: Scope | null;
}

export function authority(account: AccountState | null, quality: Quality): Authority {
  return { scope: account?.scope ?? null, ...quality };
}
