import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { EventStream } from "../../http/event-stream.ts";
import { invalid } from "../../http/http-error.ts";
import { eventsApi } from "../../protocol/events.ts";
import { RECONNECTED } from "../../storage/signals.ts";
import { pruneEvents } from "../events/log.ts";
import { route } from "../route.ts";
import type { Subject } from "../subject.ts";
import { every } from "../timed-job.ts";

const streamEvents = route(
  eventsApi.events,
  async ({ hub, caller, query, http }) => {
    const cursor = http.req.header("Last-Event-ID") || undefined;
    if (cursor && !/^\d{1,16}$/.test(cursor)) throw invalid("Last-Event-ID is not an id that this hub gave out.");
    const stream = new EventStream(http.env.outgoing);
    if (caller.kind === "person" && !query.unattended) stream.onClose(hub.presence.arrive(caller.id));
    hub.streams.attach(caller, stream, cursor === undefined ? undefined : Number(cursor)).catch((err: unknown) => {
      hub.log.warn({ err }, "Could not open a stream");
      stream.end();
    });
    return RESPONSE_ALREADY_SENT;
  },
  { name: "stream connections", count: 1_200, seconds: 60 },
);

export const streams: Subject = {
  routes: [streamEvents],
  start(hub) {
    const stopPresence = every(hub.timing.presenceFlushMs, hub.log, () => hub.presence.flush());
    const stopPruning = every(hub.timing.pruneMs, hub.log, async () => {
      while (await hub.write(({ db }) => pruneEvents(db)));
    });
    const stopListening = hub.database.signals.on(RECONNECTED, () => hub.presence.announceEveryone());
    return async () => {
      stopListening();
      await Promise.all([stopPresence(), stopPruning()]);
      await hub.presence.flush().catch((err: unknown) => hub.log.warn({ err }, "Could not store who left"));
    };
  },
};
