import { collectUnsentFiles } from "../rooms/unsent-files.ts";
import type { Subject } from "../subject.ts";
import { every } from "../timed-job.ts";
import { serveMetrics } from "./metrics-page.ts";
import { dropWhatHasExpired } from "./retention.ts";

export const operations: Subject = {
  start(hub, app) {
    const stopMetrics = serveMetrics(hub, app);
    const stopping = new AbortController();
    const stopDropping = every(hub.timing.housekeepingMs, hub.log, async () => {
      await hub.write(({ db }) => dropWhatHasExpired(db));
      await collectUnsentFiles(hub, stopping.signal);
    });
    return async () => {
      stopMetrics();
      stopping.abort();
      await stopDropping();
    };
  },
};
