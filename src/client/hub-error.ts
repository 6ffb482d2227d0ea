import { errorReply } from "../protocol/values.ts";

/** The hub refused a call, or could not be reached, which has status 0. */
export class HubError extends Error {
  override name = "HubError";
  readonly status: number;
  readonly code: string;
  readonly retryAfterMs: number;

  constructor(status: number, code: string, message: string, extra: { cause?: unknown; retryAfterMs?: number } = {}) {
    super(message, { cause: extra.cause });
    this.status = status;
    this.code = code;
    this.retryAfterMs = extra.retryAfterMs ?? 0;
  }

  /** Whether the same call may succeed later. */
  get passing(): boolean {
    return this.status === 0 || this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

export function isPassing(error: unknown): error is HubError {
  return error instanceof HubError && error.passing;
}

export async function refusalFrom(response: Response): Promise<HubError> {
  const parsed = errorReply.safeParse(await response.json().catch(() => undefined));
  const { code, message } = parsed.data?.error ?? {
    code: "unexpected_reply",
    message: `${new URL(response.url).origin} answered ${response.status}, and not as a Canon hub does.`,
  };
  const retryAfterMs = Number(response.headers.get("Retry-After")) * 1000 || 0;
  return new HubError(response.status, code, message, { retryAfterMs });
}
