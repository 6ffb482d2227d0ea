import { ToolError } from "../tools/tool.ts";

/** A refusal with a `code` to match on, such as `bad_signature`, `secret_found`, `mirror_lied` or `deleted`. */
export class SealError extends ToolError {
  override name = "SealError";
  /** The mirror's answer, when the refusal is the mirror's. */
  readonly status: number | undefined;

  constructor(code: string, message: string, options: ErrorOptions & { status?: number } = {}) {
    super(code, message, options);
    this.status = options.status;
  }
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  if (!(error instanceof SealError)) return true;
  const { code, status = 0 } = error;
  return code === "unreachable" || status >= 500 || [401, 408, 429].includes(status);
}
