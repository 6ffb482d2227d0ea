import type { Subject } from "../subject.ts";
import { every } from "../timed-job.ts";
import { serveMetrics } from "./metrics-page.ts";
import { dropWhatHasExpired } from "./retention.ts";

export const operations: Subject = {
  migrations: [],
  routes: [],
  start(hub, app) {
    const stopMetrics = serveMetrics(hub, app);
    const stopDropping = every(3600_000, hub.log, () => hub.write(({ db }) => dropWhatHasExpired(db)));
    return async () => {
      stopMetrics();
      await stopDropping();
    };
  },
};
