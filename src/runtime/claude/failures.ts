import type { FailureCause } from "../runtime.ts";

export interface FailureSigns {
  /** The SDK's name for the error. */
  error?: string;
  /** The API's HTTP status. Null when no answer came. */
  status?: number | null;
  terminalReason?: string;
  stopReason?: string | null;
  text?: string;
}

/** The runtime reports a failed API call as a successful run that ends in an error. This says which kind. */
export function failureCause({
  error,
  status,
  terminalReason = "",
  stopReason,
  text = "",
}: FailureSigns): FailureCause {
  if (stopReason === "refusal") return "refusal";
  if (/reached your specified .*usage limits/i.test(text)) return "spending-cap";
  if (/prompt_too_long|blocking_limit/.test(terminalReason) || status === 413) return "prompt-too-long";
  if (error === "authentication_failed" && !status && /not logged in/i.test(text)) return "no-credentials";
  if (status === 401 || status === 403 || /authentication|oauth|credential/.test(error ?? ""))
    return "rejected-credentials";
  if (error === "billing_error" || error === "account_on_hold") return "billing";
  if (error === "rate_limit" || status === 429) return "rate-limit";
  if (error === "overloaded" || (status ?? 0) >= 500) return "overloaded";
  if (error === "model_not_found") return "unknown-model";
  if (status === null && (error === "unknown" || error === "server_error")) return "unreachable";
  return "other";
}
