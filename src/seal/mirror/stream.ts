import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Context } from "hono";
import { EventStream, eventFrame } from "../../http/event-stream.ts";
import { HttpError } from "../../http/http-error.ts";
import { canonicalJson } from "../envelope/canonical.ts";
import { latestCursor, list } from "./listing.ts";
import type { Mirror } from "./mirror.ts";
import { Repeatable } from "./repeatable.ts";
import { type MirrorEnv, queryOf, selectionOf } from "./requests.ts";

export interface Caller {
  /** What limits are counted against: an address or an account. */
  id: string;
  /** Asked before each thing sent on a stream, which can outlive its credential. */
  isStillAllowed?(): Promise<boolean>;
}

const MAX_STREAMS_PER_CALLER = 50;
const MAX_STREAMS = 2000;
const KEEP_ALIVE_MS = 25_000;
const KEEP_ALIVE = Buffer.from(": alive\n\n");

/** Each stream reads the log from its own cursor, so replay and live delivery are one thing, with no gap between. */
export function streamHandler(mirror: Mirror): (c: Context<MirrorEnv>, caller: Caller) => Promise<Response> {
  const { read } = mirror.database;
  const open = new Set<Caller>();
  return async (c, caller) => {
    const resumeFrom = c.req.header("Last-Event-ID");
    const selection = await selectionOf(mirror, { ...queryOf(c), ...(resumeFrom && { after: resumeFrom }) });
    let after = selection.after ?? (selection.since === undefined ? await latestCursor(read) : "0");
    if (open.size >= MAX_STREAMS || [...open].filter(({ id }) => id === caller.id).length >= MAX_STREAMS_PER_CALLER) {
      throw new HttpError(429, "rate_limited", "Too many open streams. Close one.", { "Retry-After": "30" });
    }
    const stream = new EventStream(c.env.outgoing);
    stream.send(Buffer.from(`id: ${after}\n\n`));
    const sending = new Repeatable(async () => {
      for (let more = true; more && !stream.closed; await stream.drained()) {
        if (mirror.arrivals.closed || (await caller.isStillAllowed?.()) === false) return stream.end();
        const { items, next } = await list(read, { ...selection, after, newestFirst: false, limit: 100 });
        for (const { envelope, cursor } of items) stream.send(eventFrame("document", canonicalJson(envelope), cursor));
        after = items.at(-1)?.cursor ?? after;
        more = next !== null;
      }
    });
    // On any failure the reader reconnects, and resumes from its cursor.
    const wake = (): void => void sending.run().catch(() => stream.end());
    const keepAlive = setInterval(() => stream.send(KEEP_ALIVE), KEEP_ALIVE_MS).unref();
    const stopListening = mirror.arrivals.on(wake);
    open.add(caller);
    stream.onClose(() => {
      open.delete(caller);
      clearInterval(keepAlive);
      stopListening();
    });
    wake();
    return RESPONSE_ALREADY_SENT;
  };
}
