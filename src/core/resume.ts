import type { Runtime, Session, SessionOptions } from "../runtime/runtime.ts";

export interface Opened {
  session: Session;
  /** Why the conversation that was asked for is not in it. */
  lost?: Error;
}

/** Goes on with a conversation if the runtime can, and otherwise starts a new one. Rejects only if neither starts. */
export async function resumeOrStart(runtime: Runtime, { resume, ...options }: SessionOptions): Promise<Opened> {
  try {
    if (resume && !runtime.can.resume) throw new Error("This runtime cannot resume a session.");
    return { session: await runtime.open({ ...options, resume }) };
  } catch (error) {
    if (!resume) throw error;
    return { session: await runtime.open(options), lost: error as Error };
  }
}
